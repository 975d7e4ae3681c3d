// Each limit of docs/limits.md, just under and just over, in each format that is not tested by itself.
#include "core/engine/slicer.h"
#include "core/formats/format.h"
#include "core/formats/open_source.h"
#include "core/text/json.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/small_datasets.h"

#include <QProcess>
#include <archive.h>
#include <archive_entry.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>

namespace tg::test {
namespace {

using enum ErrorKind;
using namespace std::string_literals;

/// A file of any size that takes no memory.
struct Padded {
    std::string head;
    int64_t padding = 0;
    std::string tail;
    char fill = 0;
};

class PaddedSource final : public ByteSource {
public:
    explicit PaddedSource(Padded file) : m_file(std::move(file)) {}

    int64_t size(Job&) const override { return sizeBound(); }
    int64_t sizeBound() const override { return tailOffset() + std::ssize(m_file.tail); }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job&) const override {
        const int64_t length = std::clamp<int64_t>(sizeBound() - offset, 0, std::ssize(out));
        std::fill_n(out.data(), length, m_file.fill);
        const auto overlay = [&](const std::string& part, int64_t begin) {
            const int64_t first = std::max(begin, offset);
            if (const int64_t end = std::min(begin + std::ssize(part), offset + length); first < end)
                std::copy_n(part.data() + (first - begin), end - first, out.data() + (first - offset));
        };
        overlay(m_file.head, 0);
        overlay(m_file.tail, tailOffset());
        return length;
    }

private:
    int64_t tailOffset() const { return std::ssize(m_file.head) + m_file.padding; }

    Padded m_file;
};

template <typename T> std::string bytesOf(T number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string nestedLists(int levels) {
    return repeated("[", levels) + "1" + repeated("]", levels);
}

std::string npyDict(const Shape& shape, std::string_view descr = "'u1'", std::string_view more = {}) {
    return fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, {}}}", descr, formatShape(shape),
                       more);
}

std::string safetensorsHead(const std::string& json) {
    return bytesOf<uint64_t>(json.size()) + json;
}

std::string hptHead(int64_t dataBytes) {
    return fmt::format("FASTTENSOR{:20}", 30 + dataBytes);
}

std::string hptJson(const Shape& shape, const Shape& strides, int64_t size, std::string_view codec,
                    int64_t stored) {
    return fmt::format(R"({{"x":{{"begin":0,"shape":{},"strides":{},"size":{},"dtype":"u8",)"
                       R"("compression_algo":"{}","endian":"Native","indices":[[0,30,{},{}]]}}}})",
                       formatIndex(shape), formatIndex(strides), size, codec, stored, size);
}

std::string ggufHead(uint64_t tensors, uint64_t keys) {
    return "GGUF\3\0\0\0"s + bytesOf(tensors) + bytesOf(keys) + bytesOf<uint64_t>(1) + "x";
}

const std::string legacyStart = "\x80\2\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.M\xe9\3.}.";

std::string pickled(int64_t number) {
    return "\x8a\x08" + bytesOf(number);
}

std::string pickled(const Shape& shape) {
    std::string opcodes = "(";
    for (const int64_t length : shape)
        opcodes += pickled(length);
    return opcodes + "t";
}

/// A view of the storage "0", which has `count` items.
std::string pickledTensor(std::string_view type, int64_t count, const Shape& shape, const Shape& strides) {
    return fmt::format(
        "ctorch._utils\n_rebuild_tensor\n((U\7storagectorch\n{}Storage\nU\0010U\3cpu{}NtQ{}{}{}tR", type,
        pickled(count), pickled(0), pickled(shape), pickled(strides));
}

/// All but the bytes of the storage.
std::string legacyHead(const std::string& opcodes, int64_t count) {
    return legacyStart + opcodes + ".]U\0010a." + bytesOf(count);
}

/// Files of bytes whose last value is 7. Each has `count` of them, whatever `shape` says.
std::map<std::string, Padded> filesOf(const Shape& shape, int64_t count) {
    const Result<Shape> fitting = capture([&] { return rowMajorStrides(shape); });
    const Shape strides = fitting ? *fitting : Shape(shape.size(), 1);
    std::string gguf = ggufHead(1, 0) + bytesOf<uint32_t>(shape.size());
    for (auto length = shape.rbegin(); length != shape.rend(); ++length)
        gguf += bytesOf(*length);
    gguf += bytesOf<uint32_t>(24) + bytesOf<uint64_t>(0);
    gguf.resize(divideUp(std::ssize(gguf), 32) * 32);
    const auto file = [&](const std::string& head, const std::string& after = {}) {
        return Padded{head, count - 1, "\7" + after};
    };
    return {{"npy", file(npyFile(npyDict(shape)))},
            {"idx", file(idxFile(shape, {}))},
            {"gguf", file(gguf)},
            {"safetensors",
             file(safetensorsHead(fmt::format(R"({{"x":{{"dtype":"U8","shape":{},"data_offsets":[0,{}]}}}})",
                                              formatIndex(shape), count)))},
            {"hpt", file(hptHead(count), hptJson(shape, strides, count, "NoCompression", count))},
            {"pytorch", file(legacyHead(pickledTensor("Byte", count, shape, strides), count))}};
}

/// Files whose header has exactly `size` bytes.
std::map<std::string, Padded> headersOf(int64_t size) {
    const std::string dict = "{'descr': 'u1', 'fortran_order': False, 'shape': (), 'x': '";
    const std::string index = R"({"weight_map":{},"x":")";
    // The last of 17 strings in a list is not shown.
    const std::string gguf = ggufHead(0, 1) + "\x09\0\0\0\x08\0\0\0"s + bytesOf<uint64_t>(17) +
                             std::string(16 * sizeof(uint64_t), 0);
    const int64_t inGguf = size - std::ssize(gguf) - 8;
    const int64_t inPickle = size - std::ssize(legacyStart) - 14;
    return {{"npy",
             {"\x93NUMPY\3\0"s + bytesOf<uint32_t>(size) + dict, size - std::ssize(dict) - 2, "'}\7", ' '}},
            {"safetensors", {bytesOf(size) + "{}" + std::string(KiB, ' '), size - 2 - KiB, "", ' '}},
            {"hpt", {hptHead(0), size - 2, "[]", ' '}},
            {"gguf", {gguf + bytesOf(inGguf), inGguf}},
            {"pytorch", {legacyStart + "\x8d" + bytesOf(inPickle), inPickle, "0}.]."}},
            {"shards", {index, size - std::ssize(index) - 2, "\"}", ' '}}};
}

std::map<std::string, std::string> nestedFiles(int levels) {
    const std::string lists = nestedLists(levels - 1);
    return {{"npy", npyFile(npyDict({}, "'u1'", "'x': " + lists), "\7")},
            {"safetensors", safetensorsHead(R"({"__metadata__":)" + lists + "}")},
            {"hpt", hptHead(0) + R"({"x":)" + lists + "}"},
            {"shards", R"({"weight_map":{},"x":)" + lists + "}"},
            {"gguf", ggufHead(0, 1) + "\x09\0\0\0"s +
                         repeated("\x09\0\0\0"s + bytesOf<uint64_t>(1), levels - 1) + std::string(12, 0)},
            {"pytorch", legacyHead(pickledTensor("Byte", 1, {}, {}) + repeated("\x85", levels), 1) + "\7"}};
}

/// `filter` is a compressor, or null for a zip with the one member "x.npy".
std::string packed(const std::string& plain, int (*filter)(archive*)) {
    const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                         archive_write_free);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), "x.npy");
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(plain));
    (filter ? archive_write_set_format_raw : archive_write_set_format_zip)(writer.get());
    (filter ? filter : archive_write_add_filter_none)(writer.get());
    archive_write_set_bytes_in_last_block(writer.get(), 1);
    std::string out(MiB, 0);
    size_t used = 0;
    archive_write_open_memory(writer.get(), out.data(), out.size(), &used);
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), plain.data(), plain.size());
    archive_write_close(writer.get());
    return out.substr(0, used);
}

class FormatLimits : public testing::Test {
protected:
    SourcePtr open(const Padded& file) {
        return openStoredFile({std::make_shared<PaddedSource>(file), {}}, nullptr, {}, 0, m_job);
    }

    std::string lastValueOf(const Padded& file) {
        const ArrayPtr array = open(file)->onlyArray(m_job);
        Index last = array->shape;
        std::ranges::for_each(last, [](int64_t& length) { --length; });
        return readBox(*array, boxAt(last), m_job).textAt(0);
    }

    /// In opening the file, or else in reading its one array.
    Error errorIn(const Padded& file) {
        return errorOf([&] { lastValueOf(file); });
    }

    /// A SciPy array of zeros but for a 7 at index 0.
    std::string sparseFile(const Shape& shape) {
        const int64_t rank = std::ssize(shape);
        return writeNpz(m_scratch.path("sparse.npz"),
                        {{"format", Block::ofStrings({}, std::vector<std::string_view>{"coo"})},
                         {"shape", blockOf(DType::Int64, {rank}, shape)},
                         {"coords", blockOf(DType::Int64, {rank, 1}, Shape(rank, 0))},
                         {"data", blockOf(DType::UInt8, {1}, std::vector<uint8_t>{7})}});
    }

    std::string firstValueOf(const std::string& path) {
        const ArrayPtr array = openSource(path, m_job)->require("matrix", m_job);
        return readBox(*array, boxAt(Index(array->shape.size(), 0)), m_job).textAt(0);
    }

    TestJob m_job;
    Scratch m_scratch;
};

TEST_F(FormatLimits, RankIs64) {
    for (const auto& [format, file] : filesOf(Shape(64, 1), 1))
        EXPECT_EQ(lastValueOf(file), "7") << format;
    for (const auto& [format, file] : filesOf(Shape(65, 1), 1))
        EXPECT_THAT(errorIn(file), isError(OverLimit, "rank 65 is over the limit of 64")) << format;
    EXPECT_EQ(firstValueOf(sparseFile(Shape(64, 1))), "7");
    for (const int rank : {65, 1000})
        EXPECT_THAT(errorOf([&] { firstValueOf(sparseFile(Shape(rank, 1))); }), isError(OverLimit, "of 64"));
}

TEST_F(FormatLimits, RankCountsTheAxesOfAField) {
    const auto records = [](int rank) {
        return Padded{npyFile(npyDict(Shape(rank, 1), "[('a', 'u1', (1,))]"), "\7")};
    };
    EXPECT_EQ(lastValueOf(records(63)), "7");
    EXPECT_THAT(errorIn(records(64)), isError(OverLimit, "rank 65"));
}

TEST_F(FormatLimits, AnArrayHasLessThan2To63Bytes) {
    const Shape under{2 * GiB, 4 * GiB - 1};
    const Shape over{2 * GiB, 2 * GiB, 2};
    for (const auto& [format, file] : filesOf(under, elementCount(under)))
        EXPECT_EQ(lastValueOf(file), "7") << format;
    for (const auto& [format, file] : filesOf(over, 1))
        EXPECT_THAT(errorIn(file), isError(OverLimit, "limit of 2^63 bytes")) << format;
    EXPECT_EQ(firstValueOf(sparseFile(under)), "7");
    EXPECT_THAT(errorOf([&] { firstValueOf(sparseFile(over)); }), isError(OverLimit, "2^63"));
}

TEST_F(FormatLimits, NestingIs128) {
    for (const auto& [format, file] : nestedFiles(128))
        EXPECT_NO_THROW(open({file})) << format;
    for (const auto& [format, file] : nestedFiles(129))
        EXPECT_THAT(errorIn({file}), isError(OverLimit, "limit of 128")) << format;
}

TEST_F(FormatLimits, AHeaderHas256MiB) {
    auto largest = headersOf(256 * MiB);
#ifdef __SANITIZE_ADDRESS__
    // QTextStream grows its text in small steps, and ASan's realloc copies all of it each time.
    largest.erase("shards");
#endif
    for (const auto& [format, file] : largest)
        EXPECT_NO_THROW(open(file)) << format;
    for (const auto& [format, file] : headersOf(256 * MiB + 1))
        EXPECT_THAT(errorIn(file), isError(OverLimit, "limit of 256 MiB")) << format;
}

TEST_F(FormatLimits, TheNamesMadeFromAHeaderHave256MiB) {
    const std::string name(MiB, 'n');
    EXPECT_THAT(errorIn({hptHead(0) + "{\"" + name + "\":[" + repeated("{},", 256) + "{}]}"}),
                isError(OverLimit, "names of its fields are over the limit of 256 MiB"));
    EXPECT_THAT(
        errorIn({npyFile(npyDict({}, "[('" + name + "', [" + repeated("('a', 'u1'),", 256) + "])]"))}),
        isError(OverLimit, "names of its fields are over the limit of 256 MiB"));
    const SourcePtr deep =
        open({safetensorsHead("{\"" + name + name + name + repeated("/a", 100) + "\":1}")});
    EXPECT_THAT(errorOf([&] { deep->children("", 0, 1, m_job); }), isError(OverLimit, "names of its groups"));
}

TEST_F(FormatLimits, ALongJsonKeyIsNotCopiedToEachItem) {
    const std::string key(MiB, 'k');
    const Json list = Json::parse("{\"" + key + "\":[1]}", "it").at(key);
    EXPECT_TRUE(list.list()[0].key().data() == list.key().data());
    EXPECT_LT(errorOf([&] { list.list()[0].string(); }).message().size(), 200U);
}

TEST_F(FormatLimits, APickleHas16MillionSteps) {
    const auto withSteps = [](int64_t steps) { return Padded{legacyStart, (steps - 1) * 2, "}.].", '\x80'}; };
    EXPECT_NO_THROW(open(withSteps(16'000'000)));
    EXPECT_THAT(errorIn(withSteps(16'000'001)), isError(OverLimit, "16,000,000 steps"));
}

TEST_F(FormatLimits, WhatIsDecodedWholeHas2GiB) {
    const auto sparse = [&](int64_t count, int64_t stride) {
        const int64_t stored = stride == 0 ? 1 : count;
        const std::string opcodes = "ctorch._utils\n_rebuild_sparse_tensor\nct\nl\nU\x0asparse_coo\x85R" +
                                    pickledTensor("Long", stored, {1, count}, {0, stride}) +
                                    pickledTensor("Long", stored, {count}, {stride}) + pickled(Shape{5}) +
                                    "\x87\x86R";
        return Padded{legacyHead(opcodes, stored), 8 * stored};
    };
    EXPECT_EQ(open(sparse(2 * GiB / 8, 1))->onlyArray(m_job)->problem(), nullptr);
    EXPECT_THAT(errorIn(sparse(2 * GiB / 8 + 1, 1)), isError(OverLimit, "limit of 2 GiB"));
    EXPECT_EQ(lastValueOf(sparse(100, 0)), "0");
    EXPECT_THAT(errorIn(sparse(2 * GiB / 8, 0)), isError(Unsupported, "repeat a few stored numbers"));

    const auto text = [](int64_t size) {
        return Padded{npyFile(npyDict({}, fmt::format("'S{}'", size))), size};
    };
    EXPECT_EQ(open(text(2 * GiB))->onlyArray(m_job)->problem(), nullptr);
    EXPECT_THAT(errorIn(text(2 * GiB + 1)), isError(OverLimit, "limit of 2 GiB"));
}

TEST_F(FormatLimits, AChunkOrMemberStopsAtItsStatedSize) {
    // Without its end, so that reading on would find another fault.
    std::string bomb = gzipped(std::string(20 * MiB, 0));
    bomb.resize(bomb.size() - 100);
    const int64_t stored = std::ssize(bomb);
    for (const int64_t stated : {int64_t{10}, 17 * MiB}) { // Decoded whole, and as a stream.
        const ArrayPtr array =
            open({hptHead(stored) + bomb + hptJson({stated}, {1}, stated, "Gzip", stored)})->onlyArray(m_job);
        EXPECT_THAT(errorOf([&] { readWhole(*array); }),
                    isError(Damaged, "inflates to more than the stated"));
    }
    const std::string member = npyFile(npyDict({2000}), std::string(2000, 0));
    std::string zip = packed(member + std::string(MiB, 0), nullptr);
    zip.replace(zip.rfind(bytesOf<uint32_t>(member.size() + MiB)), 4, bytesOf<uint32_t>(member.size()));
    EXPECT_THAT(errorIn({zip}), isError(Damaged, "inflates to more than the stated"));
}

TEST_F(FormatLimits, ACompressedIdxFileStopsSoonAfterItsStatedSize) {
    const std::string tolerated = idxFile({1}, "\7") + std::string(MiB, 0);
    for (const auto filter : {archive_write_add_filter_gzip, archive_write_add_filter_bzip2,
                              archive_write_add_filter_xz, archive_write_add_filter_zstd}) {
        EXPECT_EQ(lastValueOf({packed(tolerated, filter)}), "7");
        EXPECT_THAT(errorIn({packed(tolerated + '\0', filter)}), isError(Damaged, "far past the size"));
    }
}

/// The program itself, with too little memory for one header of the largest size.
class CappedLimits : public FormatLimits {
protected:
    void SetUp() override {
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
        GTEST_SKIP() << "a sanitizer needs terabytes of address space";
#endif
#endif
    }

    /// What `show` prints of a sparse copy of `file`, on either stream.
    std::string shown(const Padded& file, const QString& slice) {
        const std::string path = m_scratch.write("file", file.head);
        std::filesystem::resize_file(path, file.head.size() + file.padding);
        std::ofstream(path, std::ios::app) << file.tail;
        QProcess process;
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.setChildProcessModifier([] {
            constexpr rlimit memory{256 * MiB, 256 * MiB};
            constexpr rlimit seconds{5, 5};
            setrlimit(RLIMIT_AS, &memory);
            setrlimit(RLIMIT_CPU, &seconds);
        });
        process.start(QString::fromStdString(program("tensorglass-cli")),
                      {"show", QString::fromStdString(path), "--threads=1", "--slice", slice});
        process.waitForFinished(120'000);
        return process.readAll().toStdString();
    }
};

TEST_F(CappedLimits, AHeaderIsRefusedBeforeItIsRead) {
    for (const auto& [format, file] : headersOf(257 * MiB))
        EXPECT_THAT(shown(file, "..."), testing::HasSubstr("limit of 256 MiB")) << format;
}

TEST_F(CappedLimits, AHugeArrayIsSlicedByTextAsItIsTyped) {
    const Shape shape{MiB / 8, MiB / 8};
    for (const auto& [format, file] : filesOf(shape, elementCount(shape))) {
        EXPECT_EQ(shown(file, "-1,-1"), "7\n") << format;
        EXPECT_EQ(shown(file, " [ -1 , - 1 : -3 : -1 ] "), "[7 0]\n") << format;
    }
}

} // namespace
} // namespace tg::test
