#include "core/analysis/scan/check.h"
#include "core/formats/format.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <filesystem>

namespace tg::test {
namespace {

using enum ErrorKind;
using namespace std::string_literals;

class BadInput : public testing::Test {
protected:
    SourcePtr open(const std::string& bytes) {
        return openStoredFile({std::make_shared<CountingSource>(Bytes::from(bytes)), {}}, nullptr, {}, 0,
                              m_job);
    }

    /// The first error in opening the file and reading each of its arrays.
    Error errorIn(const std::string& bytes) {
        return errorOf([&] {
            for (const ArrayPtr& array : open(bytes)->allArrays(m_job))
                readWhole(*array);
        });
    }

    /// `bytes` is the fixture `name` with one array spoilt.
    void expectOneSpoilt(const std::string& name, const std::string& bytes, const std::string& words) {
        const SourcePtr source = open(bytes);
        const CheckReport report = checkSource(*source, m_job);
        ASSERT_EQ(report.damaged.size(), 1U) << name << ": " << words;
        const CheckReport::Finding& finding = report.damaged.front();
        EXPECT_THAT(finding.error.message(), testing::StartsWith("array '" + finding.array + "': "));
        EXPECT_THAT(finding.error.message(), testing::HasSubstr(words));
        for (const ArrayPtr& array : source->allArrays(m_job)) {
            if (array->name == finding.array || (array->problem() && array->problem()->kind() == Unsupported))
                continue;
            EXPECT_EQ(differenceBetween(readWhole(*array), readWhole(fixture(name), array->name)), "");
        }
    }

    TestJob m_job;
};

std::string npyWith(std::string_view descr, std::string_view shape, std::string_view data = {}) {
    return npyFile(fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", descr, shape), data);
}

TEST_F(BadInput, OfNoFormatIsDescribed) {
    const TextPairs cases{{"", "empty (0 bytes)"},
                          {gzipped(""), "empty"},
                          {"Read me first.\n", "it is text"},
                          {"{\"a\": 1}", "it is text"},
                          {"<!DOCTYPE html>", "web page"},
                          {"version https://git-lfs.github.com/spec/v1", "git lfs pull"},
                          {"\x5c\1"s + std::string(346, '\0'), "Analyze 7.5"},
                          {"tjgg\3\0\0\0"s, "before GGUF"},
                          {"\0\0\x08\0 and no IDX scalar"s, "00 00 08 00"},
                          {std::string(2000, '\0'), "nothing but zeros"},
                          {R"({"abcd":{"data_offsets": [0, 1]}})", "it is text"},
                          {"\xde\xad\xbe\xef", "de ad be ef"}};
    for (const auto& [bytes, words] : cases)
        EXPECT_THAT(errorIn(bytes), isError(Unrecognised, words));
}

TEST_F(BadInput, ThatIsAPointerInAFolderIsNamed) {
    const Scratch scratch;
    const std::string pointer = "version https://git-lfs.github.com/spec/v1\n";
    scratch.write("a.npy", readFile(fixture("npy/rank1.npy")));
    scratch.write("q4.gguf", pointer);
    const SourcePtr source = openSource(scratch.path(), m_job);
    EXPECT_EQ(source->allArrays(m_job).size(), 1);
    EXPECT_THAT(source->problems(m_job),
                testing::ElementsAre(isError(Unsupported, "q4.gguf: unsupported format: it is a Git LFS")));
    scratch.write("unet/weights", pointer);
    EXPECT_THAT(
        openSource(scratch.path(), m_job)->problems(m_job),
        testing::ElementsAre(isError(Unsupported, "q4.gguf"),
                             isError(Unsupported, "unet/weights: unsupported format: it is a Git LFS")));
}

TEST_F(BadInput, ThatIsABrokenLinkInAFolderIsNamed) {
    const Scratch scratch;
    std::filesystem::create_symlink("../../blobs/0", scratch.path("model.safetensors"));
    EXPECT_THAT(openSource(scratch.path(), m_job)->problems(m_job),
                testing::ElementsAre(isError(
                    Unsupported, "'model.safetensors' is a link to '../../blobs/0', which is missing")));
}

TEST_F(BadInput, ThatIsSomeonesJsonIsNoHptStruct) {
    const Scratch scratch;
    const std::string path = scratch.write("config.json", R"({"model_type":"gpt2","n_layer":6})");
    EXPECT_THAT(errorOf([&] { openSource(path, m_job); }), isError(Unrecognised, "it is text"));
}

TEST_F(BadInput, CutShortStatesBothSizes) {
    for (const std::string name :
         {"safetensors/dtypes.safetensors", "pytorch/dtypes_legacy.pt", "gguf/quantised.gguf"}) {
        const std::string bytes = readFile(fixture(name));
        // GGUF pads its last tensor.
        const size_t needed = bytes.size() - (name.ends_with(".gguf") ? 24 : 0);
        EXPECT_THAT(
            errorIn(bytes.substr(0, needed - 100)),
            isError(Truncated, fmt::format("should have {} bytes, but has only {}", needed, needed - 100)));
        for (size_t length = 20; length < needed; length += 7)
            ASSERT_THAT(errorIn(bytes.substr(0, length)), isError(Truncated, "truncated")) << name << length;
        EXPECT_THAT(errorIn(gzipped(bytes.substr(0, needed - 1))), isError(Truncated, "truncated"));
    }
}

TEST_F(BadInput, CutAtAnyLengthIsRefused) {
    for (const std::string name :
         {"npy/version1.npy", "npy/version3.npy", "npy/unicode.npy", "npy/gzipped.npy.gz", "npz/deflated.npz",
          "npz/zip64_stored.npz", "idx/int16.idx", "idx/multi_member.idx.gz", "idx/int16.idx.xz",
          "idx/float32.idx.bz2", "hpt/names_plain.hpt", "hpt/struct_nested.hpt",
          "safetensors/odd.safetensors", "pytorch/lone.pt", "pytorch/lone.pt.gz"}) {
        const std::string bytes = readFile(fixture(name));
        for (size_t length = 0; length < bytes.size(); ++length) {
            const Error error = errorIn(bytes.substr(0, length));
            ASSERT_TRUE(error.isDamage() || (length < 10 && error.kind() == Unrecognised))
                << name << " cut to " << length << ": " << error.message();
            ASSERT_TRUE(!error.isDamage() || error.message().find("truncated") != std::string::npos)
                << name << " cut to " << length << ": " << error.message();
        }
    }
}

TEST_F(BadInput, InAnNpyHeaderIsNamed) {
    const std::string good = npyWith("'<i2'", "(2,)", "abcd");
    EXPECT_THAT(errorIn(replaced(good, "\2", "\4")), isError(Unsupported, "version 4.0"));
    EXPECT_THAT(errorIn(replaced(good, "'shape'", "'shope'")), isError(Damaged, "no 'shape'"));
    EXPECT_THAT(errorIn(replaced(good, "False", "'no' ")), isError(Damaged, "fortran_order"));
    EXPECT_THAT(errorIn(npyWith("'<i2'", "(-2,)")), isError(Damaged, "negative"));
    EXPECT_THAT(errorIn(npyWith("'<i2'", "('2',)")), isError(Damaged, "integers"));
    EXPECT_THAT(errorIn(npyWith("__import__('os')", "(2,)")), isError(Damaged, "expected a value"));
    EXPECT_THAT(errorIn(npyWith("'<f16'", "(0,)")), isError(Unsupported, "'<f16'"));
    EXPECT_THAT(errorIn(npyWith("'<U1'", "(1,)", "\xff\xff\xff\xff")), isError(Damaged, "not a character"));
    EXPECT_THAT(errorIn(npyWith("'<i2'", "(1000000000000,)", "ab")), isError(Truncated, "only 2 remain"));
    EXPECT_THAT(errorIn(gzipped(npyWith("'<i2'", "(1000000000000,)", std::string(2000, 'a')))),
                isError(Truncated, "more than the compressed data holds"));
    EXPECT_THAT(open(good + "xyz")->problems(m_job), testing::ElementsAre(isError(Unsupported, "3 bytes")));
}

TEST_F(BadInput, BeyondALimitNamesIt) {
    EXPECT_THAT(errorIn(npyWith("'u1'", formatShape(Shape(65, 1)), "a")), isError(OverLimit, "limit of 64"));
    EXPECT_THAT(errorIn(npyWith("'<f8'", "(4294967296, 4294967296)")), isError(OverLimit, "2^63"));
    EXPECT_THAT(errorIn(npyWith(std::string(200, '['), "()")), isError(OverLimit, "128"));
    EXPECT_THAT(errorIn("\x93NUMPY\2\0\1\0\0\x10"s), isError(OverLimit, "256 MiB"));
    EXPECT_THAT(errorIn("\0\0\x08\x41"s + std::string(260, 0)), isError(OverLimit, "limit of 64"));
    EXPECT_THAT(errorIn("\0\0\x0e\3"s + std::string(12, '\xff')), isError(OverLimit, "2^63"));
    EXPECT_THAT(errorIn(fmt::format("FASTTENSOR{:20}{:[<200}{:]<200}", 30, "", "")),
                isError(OverLimit, "128"));
    EXPECT_THAT(errorIn(gzipped(gzipped(gzipped(gzipped(gzipped("a")))))), isError(OverLimit, "4 times"));
}

TEST_F(BadInput, InACompressedFileIsCaughtByItsChecksum) {
    for (const std::string name : {"idx/images-idx3-ubyte.gz", "idx/int16.idx.xz", "idx/float32.idx.bz2"}) {
        std::string bytes = readFile(fixture(name));
        bytes[bytes.size() / 2] ^= 4;
        EXPECT_THAT(errorIn(bytes), isError(Damaged, "offset")) << name;
    }
    EXPECT_THAT(errorIn(replaced(readFile(fixture("idx/float32.idx.bz2")), "1AY", "1ZZ")),
                isError(Damaged, "bzip2 header"));
}

TEST_F(BadInput, InOneChunkOrMemberSparesTheOtherArrays) {
    for (const auto& [name, offset, words] : std::vector<std::tuple<std::string, size_t, std::string>>{
             {"hpt/dtypes_gzip.hpt", 42, "chunk 0 at offset 30"},
             {"hpt/dtypes_zlib.hpt", 34, "chunk 0 at offset 30"},
             {"hpt/multichunk.hpt", 5000, "chunk 0 at offset 30"},
             {"npz/stored.npz", 200, "CRC-32"},
             {"npz/stored.npz", 62, "unknown format"},
             {"npz/deflated.npz", 150, "damaged"}}) {
        std::string bytes = readFile(fixture(name));
        bytes[offset] ^= 0x10;
        expectOneSpoilt(name, bytes, words);
    }
}

TEST_F(BadInput, InOneHptEntrySparesTheOtherArrays) {
    const std::string name = "hpt/multichunk.hpt";
    const std::string bytes = readFile(fixture(name));
    expectOneSpoilt(name, replaced(bytes, "[600, 512]", "[601, 512]"), "do not match the shape");
    expectOneSpoilt(name, replaced(bytes, R"("i32")", R"("i16")"), "the chunks hold");
    expectOneSpoilt(name, replaced(bytes, "[[0, 30,", "[[0, 99999999,"), "outside the data");
    expectOneSpoilt(name, replaced(bytes, "[511, ", "[510, "), "claims to begin at row 510");
    expectOneSpoilt(name, replaced(bytes, R"("size":)", R"("size"?)"), "header entry");
    EXPECT_THAT(errorIn(replaced(bytes, R"("Gzip")", R"("Lzma")")), isError(Unsupported, "'Lzma'"));
    EXPECT_THAT(errorIn("FASTTENSORFASTTENSORHPLACEHOLDabc"), isError(Truncated, "interrupted"));
    EXPECT_THAT(errorIn(replaced(bytes, "R  ", "R x")), isError(Damaged, "header's offset"));
}

TEST_F(BadInput, InOneCheckpointTensorSparesTheOthers) {
    const auto expectSpoilt = [&](const std::string& name, std::string_view from, std::string_view to,
                                  const std::string& words) {
        expectOneSpoilt(name, replaced(readFile(fixture(name)), from, to), words);
    };
    expectSpoilt("safetensors/odd.safetensors", "[5]", "[6]",
                 "it has 40 bytes, but I64 of shape (6,) needs 48");
    expectSpoilt("safetensors/odd.safetensors", "[0,40]", "[40,0]", "not a rising pair");
    expectSpoilt("safetensors/odd.safetensors", R"("dtype":"I64")", R"("dtipe":"I64")", "'dtype' is missing");
    expectSpoilt("pytorch/dtypes_legacy.pt", "K\2K\3K\4\x87", "K\3K\3K\4\x87", "which has only 24");
    expectSpoilt("pytorch/dtypes_legacy.pt", "\x18\0\0\0\0\0\0\0"s, "\x19\0\0\0\0\0\0\0"s, "but claims 25");
    expectSpoilt("gguf/quantised.gguf", "Q4_0\2\0\0\0\x60"s, "Q4_0\2\0\0\0\x61"s, "blocks of 32");

    const std::string name = "pytorch/dtypes.pt";
    std::string bytes = readFile(fixture(name));
    bytes[bytes.find(readWhole(fixture(name), "int64").data.text())] ^= 1;
    expectOneSpoilt(name, bytes, "CRC-32");
    EXPECT_THAT(errorIn(replaced(bytes, "uint16", "uint17")), isError(Damaged, "data.pkl: "));
}

TEST_F(BadInput, InASafetensorsHeaderIsNamed) {
    const std::string good = readFile(fixture("safetensors/odd.safetensors"));
    const std::string overlapping = replaced(good, "[40,44]", "[36,40]");
    EXPECT_NE(open(overlapping)->require("rank0", m_job)->problem(), nullptr);
    EXPECT_THAT(errorIn(overlapping), isError(Damaged, "overlap those of 'rank0'"));
    EXPECT_THAT(open(good + "xyz")->problems(m_job),
                testing::ElementsAre(isError(Damaged, "3 bytes outside")));
    EXPECT_THAT(errorIn(replaced(good, "I64", "Q99")), isError(Unsupported, "dtype 'Q99' is unknown"));
    EXPECT_THAT(errorIn(replaced(good, "[5]", "[5}")), isError(Damaged, "is not JSON"));
    EXPECT_THAT(errorIn("\0\0\0\x10\0\0\0\0"s + good.substr(8)), isError(Truncated, "safetensors header"));
    EXPECT_THAT(errorIn("\1\0\0\x10\0\0\0\0"s + good.substr(8)), isError(OverLimit, "256 MiB"));
    EXPECT_THAT(errorIn(std::string(8, '\xff') + good.substr(8)), isError(OverLimit, "256 MiB"));
}

TEST_F(BadInput, InAGgufHeaderIsNamed) {
    const std::string good = readFile(fixture("gguf/plain.gguf"));
    EXPECT_THAT(errorIn(replaced(good, "GGUF\3", "GGUF\1")), isError(Unsupported, "version 1"));
    EXPECT_THAT(errorIn(good.substr(0, 8) + std::string(99, '\xff')), isError(OverLimit, "1,000,000"));
    EXPECT_THAT(errorIn(replaced(good, "flag\7", "flag\77")),
                isError(Damaged, "'flag' has the unknown type 63"));
    EXPECT_THAT(errorIn(replaced(good, "ment\4\0\0\0\x40"s, "ment\4\0\0\0\0"s)),
                isError(Damaged, "alignment"));
    std::string lists;
    for (int depth = 0; depth < 200; ++depth)
        lists += "\x09\0\0\0\1\0\0\0\0\0\0\0"s;
    EXPECT_THAT(errorIn(replaced(good, "nested\x09\0\0\0"s, "nested\x09\0\0\0"s + lists)),
                isError(OverLimit, "128"));
}

} // namespace
} // namespace tg::test
