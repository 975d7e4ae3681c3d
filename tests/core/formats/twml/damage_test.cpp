#include "core/analysis/scan/check.h"
#include "core/formats/open_source.h"
#include "core/formats/twml/feature_names.h"
#include "core/io/codecs/deflate.h"
#include "tests/core/formats/caps.h"
#include "tests/core/formats/twml/opened.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"

#include <isa-l/crc.h>

#include <bit>
#include <filesystem>

namespace tg::test {
namespace {

using namespace testing;
using namespace thrift;

constexpr size_t blockOfTwo = 25 + 2 * 44;

TEST(RecordDamage, ABadFeatureSpoilsOnlyItself) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {featureMap(8, 12, {{9, tensor({1, 2, 3}, {2, 2})}}),
         "shape (2, 2) needs 4 values, but its data has 3"},
        {featureMap(8, 12, {{9, tensor({}, {-1, 0})}}), "negative length -1"},
        {featureMap(8, 12, {{9, tensor({}, {1LL << 32, 1LL << 32})}}), "over the limit of 2^63"},
        {featureMap(8, 12, {{9, tensor({1}, Shape(65, 1))}}), "rank 65"},
        {featureMap(8, 12, {{9, stop}}), "0 members"},
        {featureMap(9, 12, {{9, sparseTensor({2, 3}, {1, 3}, {5})}}), "index 3 on axis 1, out of range"},
        {featureMap(9, 12, {{9, sparseTensor({2}, {-1}, {5})}}), "index -1 on axis 0"},
        {featureMap(2, 4, {{9, real(1)}, {9, real(2)}}), "id is repeated"},
        {featureMap(2, 4, {{9, real(1)}}) + featureMap(8, 12, {{9, tensor({1}, {1})}}), "id is repeated"},
    };
    for (const auto& [bad, words] : cases) {
        Opened file(numbered(0) + bad + numbered(1) + numbered(2));
        const auto tellsAll =
            AllOf(HasSubstr("'records/1/9'"), HasSubstr("record 1 at offset 42"), HasSubstr(words));
        EXPECT_THAT(file.errorIn("records/1/9"), tellsAll);
        EXPECT_THAT(file.problems(), ElementsAre(tellsAll));
        EXPECT_THAT(file.integers("features/1"), ElementsAre(0, 1, 2));
        const CheckReport report = checkSource(*file.source, file.job);
        const bool isPastLimit = words == "rank 65" || words.starts_with("over the limit");
        EXPECT_THAT(isPastLimit ? report.unchecked : report.damaged,
                    ElementsAre(Field(&CheckReport::Finding::array, "records/1/9")));
    }
}

TEST(RecordDamage, AStackSaysWhatItLacks) {
    const auto record = [](const Shape& shape) {
        return featureMap(8, 12, {{9, tensor({7}, shape)}}) + stop;
    };
    Opened file(record({1}) + record({2}) + record({1}));
    EXPECT_THAT(file.integers("rows/9"), ElementsAre(0, 2));
    EXPECT_THAT(file.source->require("features/9", file.job)->omission, HasSubstr("lacks 1 record"));
}

TEST(RecordDamage, ADamagedFirstMarkerCostsOneBlock) {
    Opened file(numberedBlocks(6, 2).replace(3, 1, "x"));
    EXPECT_THAT(file.integers("features/1"), ElementsAre(2, 3, 4, 5));
    EXPECT_THAT(file.problems(), Contains(HasSubstr("offset 0")));
}

TEST(RecordDamage, ADamagedGzipMemberIsNotTakenForTheEnd) {
    const std::string member(gzipWhole(numberedBlocks(2, 2)).text());
    EXPECT_THAT(Opened(member + member + std::string(64, '\0')).integers("features/1"),
                ElementsAre(0, 1, 0, 1));
    EXPECT_THAT(errorOf([&] { Opened(member + "x" + member.substr(1)).integers("features/1"); }).message(),
                HasSubstr("neither padding"));
}

TEST(RecordDamage, AFileOfManyFeaturesLeavesOutOnlyTheBadValue) {
    std::string bytes;
    std::vector<int64_t> rows;
    std::vector<int64_t> values;
    for (int64_t record = 0; record < 30'000; ++record) {
        const bool repeats = record == 57;
        bytes += featureMap(3, 10, {{record % 50, i64(-3 * record)}, {repeats ? 7 : 99, i64(1)}}) + stop;
        if (record % 50 == 7 && !repeats) {
            rows.push_back(record);
            values.push_back(-3 * record);
        }
    }
    Opened file(bytes);
    EXPECT_EQ(file.integers("features/7"), values);
    EXPECT_EQ(file.integers("rows/7"), rows);
}

TEST(RecordDamage, LaterBlocksAreStillRead) {
    const std::string sound = numberedBlocks(6, 2);
    const auto changed = [&](size_t at, size_t length, const std::string& bytes) {
        return std::string(sound).replace(blockOfTwo + at, length, bytes);
    };
    const std::vector<std::pair<std::string, std::vector<int64_t>>> cases{
        {changed(3, 1, "x"), {0, 1, 4, 5}},                // The marker.
        {changed(19, 1, "\xff"), {0, 1, 4, 5}},            // A negative length.
        {changed(19, 1, "\x7f"), {0, 1, 2, 3, 4, 5}},      // A huge one.
        {changed(25 + 44, 1, "\x77"), {0, 1, 2, 4, 5}},    // A record's tag.
        {changed(blockOfTwo - 5, 5, ""), {0, 1, 2, 4, 5}}, // The next marker would pass for a value.
        {changed(blockOfTwo - 60, 60, ""), {0, 1, 4, 5}},
    };
    for (const auto& [bytes, numbers] : cases) {
        Opened file(bytes);
        EXPECT_EQ(file.integers("features/1"), numbers);
        EXPECT_THAT(
            file.problems(),
            ElementsAre(
                ContainsRegex("^record [234] at offset [12][0-9][0-9]: "),
                StartsWith(
                    "lost: an unknown number of records where the file is cut or damaged, in 1 place")));
    }
}

TEST(RecordDamage, ARecordMayContainTheMarker) {
    const std::string blob = block({numbered(5)});
    const std::string record =
        featureMap(7, 11, {{9, i32(static_cast<int32_t>(blob.size())) + blob}}) + numbered(0);
    Opened file(block({record}) + block({numbered(1)}));
    EXPECT_THAT(file.integers("features/1"), ElementsAre(0, 1));
    EXPECT_THAT(file.problems(), IsEmpty());
}

TEST(RecordDamage, EveryCutKeepsTheWholeRecordsBeforeIt) {
    const std::string blocks = numberedBlocks(4, 2);
    for (size_t length = blockOfTwo + 1; length < blocks.size(); ++length) {
        Opened file(blocks.substr(0, length));
        const size_t whole = length < blockOfTwo + 25 + 44 ? 2 : 3;
        ASSERT_EQ(file.integers("features/1").size(), whole) << length;
        ASSERT_THAT(file.errorIn("records/3/1"),
                    AllOf(HasSubstr("truncated"), HasSubstr(fmt::format("record {}", whole))));
    }
    for (size_t length = 1; length < 42; ++length) {
        Opened file(numbered(0) + numbered(1).substr(0, length));
        ASSERT_THAT(file.problems(),
                    ElementsAre(StartsWith("record 1 at offset 42: the record is truncated"), _));
    }
}

TEST(RecordDamage, ACutGzipStreamKeepsItsBeginning) {
    const Bytes packed = gzipWhole(numberedBlocks(20'000, 100));
    Opened file(std::string(packed.text().substr(0, packed.size() * 3 / 4)));
    const std::vector<int64_t> numbers = file.integers("features/1");
    EXPECT_GT(numbers.size(), 13'000U);
    EXPECT_EQ(numbers.back(), std::ssize(numbers) - 1);
    EXPECT_THAT(file.problems(), Contains(HasSubstr("compressed data is truncated")));
}

TEST(RecordDamage, ABadGzipChecksumSpoilsTheWholeStream) {
    std::string packed(gzipWhole(numberedBlocks(20'000, 100)).text());
    packed.end()[-6] ^= 1;
    Opened file(packed);
    const CheckReport report = checkSource(*file.source, file.job);
    ASSERT_THAT(report.damaged, SizeIs(1));
    EXPECT_THAT(report.damaged[0].error.message(), ContainsRegex("record [0-9]+ at offset .*checksum"));
    EXPECT_THAT(file.errorIn("records/0/1"), HasSubstr("checksum"));
}

TEST(RecordDamage, ABadChecksumCostsOneRecordAndKeepsTheNumbers) {
    const std::string sound = readFile(fixture("twml/examples.tfrecord"));
    const size_t second = sound.size() / 3;
    for (const size_t at : {second + 1, second + 9, second + 30, 2 * second - 1}) {
        std::string bytes = sound;
        bytes[at] ^= 1;
        Opened file(bytes);
        EXPECT_THAT(file.integers("rows/weights"), ElementsAre(0, 2));
        EXPECT_THAT(file.problems(),
                    ElementsAre(AllOf(StartsWith(fmt::format("record 1 at offset {}", second)),
                                      HasSubstr("checksum")),
                                HasSubstr("1 record")));
        EXPECT_THAT(file.errorIn("records/1/weights"), HasSubstr("record 1 at offset"));
    }
}

TEST(RecordDamage, RefusalsNameTheirCause) {
    std::string deep = numbered(0).substr(0, 41);
    for (int level = 0; level < 200; ++level)
        deep += field(12, 20);
    const std::vector<std::pair<std::string, std::string>> cases{
        {deep, "nesting is over the limit of 128"},
        {field(13, 2) + "\x0a\x04" + i32(100'000'000), "truncated"},
        {field(13, 2) + "\x0a\x04" + i32(INT32_MAX), "over the limit"},
        {featureMap(4, 11, {{1, i32(-5)}}), "negative"},
        {featureMap(4, 11, {{1, i32(INT32_MAX)}}), "truncated"},
        {featureMap(2, 8, {{1, i32(5)}}) + stop, "CompactDataRecord"},
        {std::string("\x89LZO\0\r\n\x1a\n", 9) + "rest", "lzop -d"},
    };
    for (const auto& [bytes, words] : cases)
        EXPECT_THAT(errorOf([&, file = bytes] { Opened opened(file); }).message(), HasSubstr(words));
}

TEST(RecordDamage, UnknownFieldsOfUuidsAreSkipped) {
    const std::string uuid(16, 'u');
    const std::string unknown = field(16, 30) + uuid + field(15, 31) + '\x10' + i32(2) + uuid + uuid +
                                field(13, 32) + "\x10\x02" + i32(1) + uuid + '\1';
    Opened file(unknown + numbered(5) + numbered(6));
    EXPECT_THAT(file.integers("features/1"), ElementsAre(5, 6));
    EXPECT_THAT(file.problems(), ElementsAre(HasSubstr("field 30 has an unknown type")));
}

TEST(RecordDamage, TheCompactProtocolIsNotTakenForTheBinaryOne) {
    const std::string compact("\x3b\x01\x66\x02\x0a\0", 6); // Field 3 maps 1 to 5.
    EXPECT_THAT(errorOf([&] { Opened file(compact); }), isError(ErrorKind::Unrecognised));
    EXPECT_THAT(errorOf([&] { Opened file(block({compact})); }), isError(ErrorKind::Damaged, "type code"));
}

TEST(RecordDamage, AFileThatChangesWhileOpenIsNeverMixedIn) {
    namespace fs = std::filesystem;
    const Scratch scratch;
    const std::string plain = numberedBlocks(20'000, 100);
    for (const std::string& bytes : {plain, std::string(gzipWhole(plain).text())}) {
        for (const bool isScanned : {false, true}) {
            TestJob job;
            const std::string path = scratch.write("cut", bytes);
            const SourcePtr source = openSource(path, job);
            if (isScanned)
                source->index(job);
            fs::resize_file(path, bytes.size() / 2);
            EXPECT_THAT(errorOf([&] { readWhole(*source->require("features/1", job)); }),
                        isError(ErrorKind::Changed, "shrank"));
        }
        for (const bool isReplaced : {false, true}) {
            TestJob job;
            const std::string path = scratch.write("gone", bytes);
            const SourcePtr source = openSource(path, job);
            isReplaced ? fs::rename(scratch.write("new", numbered(1)), path) : void(fs::remove(path));
            if (const auto last =
                    capture([&] { return readWhole(*source->require("records/19999/1", job)); }))
                EXPECT_EQ(last->textAt(0), "19999");
            else
                EXPECT_THAT(last.error(), isError(ErrorKind::Changed));
        }
    }
}

TEST(RecordLimits, NestingIsCountedAlikeWhereverItLies) {
    const Caps caps;
    const auto unknown = [](int levels) {
        std::string bytes;
        for (int level = 0; level < levels; ++level)
            bytes = field(12, 20) + bytes + stop;
        return bytes;
    };
    for (const int depth : {128, 129}) {
        const std::string inTensor = field(12, 4) + unknown(depth - 4) + tensor({7}, {1}).substr(3);
        for (const std::string& record :
             {featureMap(3, 10, {{1, i64(7)}}) + unknown(depth - 1) + stop,
              featureMap(8, 12, {{1, inTensor}}) + stop,
              field(15, 1) + '\x0c' + i32(1) + unknown(depth - 3) + numbered(7) + stop}) {
            for (const std::string& bytes : {record, block({record})}) {
                if (depth == 128)
                    EXPECT_THAT(Opened(bytes).integers("records/0/1"), ElementsAre(7));
                else
                    EXPECT_THAT(errorOf([&] { Opened file(bytes); }),
                                isError(ErrorKind::OverLimit, "limit of 128"));
            }
        }
    }
}

TEST(RecordLimits, ShapesReachTheirLimits) {
    const Caps caps;
    const int64_t longest = INT64_MAX / 8;
    Opened file(
        featureMap(8, 12, {{1, tensor({7}, Shape(64, 1))}, {2, tensor({7}, Shape(65, 1))}}) +
        featureMap(9, 12,
                   {{3, sparseTensor({longest}, {0}, {5})}, {4, sparseTensor({longest + 1}, {0}, {5})}}) +
        stop);
    EXPECT_THAT(file.integers("records/0/1"), ElementsAre(7));
    EXPECT_THAT(file.errorIn("records/0/2"), HasSubstr("rank 65 is over the limit of 64"));
    const ArrayPtr sparse = file.source->require("records/0/3", file.job);
    EXPECT_TRUE(sparse->sparse() && sparse->shape == Shape{longest});
    EXPECT_THAT(file.errorIn("records/0/4"), HasSubstr("limit of 2^63"));
}

TEST(RecordLimits, ARecordWithinItsLimitGetsAsFarAsBeingFoundCut) {
    const Caps caps;
    const auto errorOfLength = [](uint64_t length) {
        const uint32_t sum =
            std::rotr(~crc32_iscsi(reinterpret_cast<uint8_t*>(&length), 8, ~0U), 15) + 0xa282ead8;
        return errorOf([&] {
            Opened file(std::string(reinterpret_cast<char*>(&length), 8)
                            .append(reinterpret_cast<const char*>(&sum), 4));
        });
    };
    EXPECT_THAT(errorOfLength(limits::chunkBytes - 16), isError(ErrorKind::Truncated));
    EXPECT_THAT(errorOfLength(limits::chunkBytes - 15), isError(ErrorKind::OverLimit, "limit of 2 GiB"));
}

TEST(RecordLimits, AFileOfNamesKeepsToThem) {
    const Caps caps(GiB);
    for (const std::string name : {R"("x")", "x"}) { // JSON, and YAML.
        const auto nested = [&](int depth) {
            return std::string(depth, '[') + name + std::string(depth, ']');
        };
        EXPECT_THAT(twml::stringsIn(nested(128)), Contains("x"));
        EXPECT_THAT(errorOf([&] { twml::stringsIn(nested(129)); }),
                    isError(ErrorKind::OverLimit, "limit of 128"));
    }
    const Scratch scratch;
    Opened file(numbered(0));
    // The names come first, so that the zeros after them are never looked at.
    const std::string path = scratch.write("names", field(15, 1) + '\x0c' + i32(1) + field(10, 1) + i64(1) +
                                                        field(11, 2) + i32(3) + "one" + stop + stop);
    std::filesystem::resize_file(path, limits::headerBytes + 1);
    EXPECT_THAT(errorOf([&] { file.source->addNames(path, file.job); }),
                isError(ErrorKind::OverLimit, "limit of 256"));
    std::filesystem::resize_file(path, limits::headerBytes);
    file.source->addNames(path, file.job);
    EXPECT_THAT(file.integers("records/0/one"), ElementsAre(0));
}

TEST(RecordDamage, ManyFaultsAreCounted) {
    std::string bytes;
    for (int record = 0; record < 150; ++record)
        bytes += featureMap(3, 10, {{1, i64(0)}, {1, i64(0)}}) + stop;
    EXPECT_THAT(Opened(bytes).problems(), AllOf(SizeIs(101), Contains("50 more faults not listed")));
}

TEST(RecordDamage, WhatIsIndexedCanBeReadWhateverTheBytes) {
    Random random(7);
    for (const char* name :
         {"blocks.bin", "back_to_back.bin", "thrift.tfrecord", "tensors.bin", "batch_request.bin"}) {
        const std::string sound = readFile(fixture(std::string("twml/") + name));
        for (int round = 0; round < 60; ++round) {
            std::string bytes = sound;
            bytes[random.below(std::ssize(bytes))] =
                static_cast<char>(random.oneIn(2) ? random.bits() : random.below(16));
            auto file = capture([&] { return std::make_unique<Opened>(bytes); });
            if (!file) {
                EXPECT_NE(file.error().kind(), ErrorKind::Internal) << name << round;
                continue;
            }
            for (const ArrayPtr& array : (*file)->source->allArrays((*file)->job)) {
                if (!array->problem() && !array->sparse()) {
                    EXPECT_EQ(readWhole(*array).shape, array->shape) << name << round;
                }
            }
        }
    }
}

} // namespace
} // namespace tg::test
