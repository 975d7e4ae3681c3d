#include "core/engine/slicer.h"
#include "core/export/array_text.h"
#include "core/formats/open_source.h"
#include "core/io/bytes/segmented_source.h"
#include "core/io/codecs/inflate_source.h"
#include "core/io/stores/store.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <filesystem>
#include <numeric>

namespace tg::test {
namespace {

using enum ErrorKind;
namespace fs = std::filesystem;

Block counting(const Shape& shape) {
    Block block = Block::allocate(DType::Int64, shape);
    std::iota(block.writable<int64_t>().begin(), block.writable<int64_t>().end(), 0);
    return block;
}

ByteSourcePtr inflated(const ByteSourcePtr& packed) {
    return inflatedSource({packed, 0, packed->sizeBound(), DeflateFrame::Gzip});
}

TEST(Inflate, EntersAStreamAnywhereThroughCheckpoints) {
    Random random(1);
    const Bytes plain = randomBlock(DType::UInt8, {6 * MiB}, random).data;
    const std::string members =
        gzipped(plain.text().substr(0, 777'777)) + gzipped(plain.text().substr(777'777));
    const auto packed = std::make_shared<CountingSource>(Bytes::from(members));
    const ByteSourcePtr source = inflated(packed);
    TestJob job({.threads = 3});
    EXPECT_EQ(source->peek(0, 100, job), plain.text().substr(0, 100));
    EXPECT_LE(packed->bytesRead, 4 * KiB);
    EXPECT_EQ(source->size(job), plain.size());

    packed->bytesRead = 0;
    job.forEach(60, [&](int64_t i) {
        const int64_t offset = i * 2'654'435'761 % plain.size();
        EXPECT_TRUE(source->peek(offset, 5000, job) == plain.text().substr(offset, 5000)) << offset;
    });
    EXPECT_LT(packed->bytesRead, 60 * 400 * KiB);
    EXPECT_EQ(source->peek(plain.size() - 3, 10, job).size(), 3U);
}

TEST(Inflate, StaysRightWhenCheckpointsAreThinned) {
    const Block values = counting({5000});
    const ByteSourcePtr packed = memorySource(gzipWhole(values.data.text()));
    std::vector<ByteSourcePtr> sources(700);
    std::ranges::generate(sources, [&] { return inflated(packed); });
    TestJob job;
    for (const int64_t offset : {20'000, 30'000, 25'000}) {
        for (const ByteSourcePtr& source : sources)
            ASSERT_EQ(source->peek(offset, 16, job), values.data.text().substr(offset, 16));
    }
}

TEST(Inflate, TrustsNoPartOfAStreamWhoseChecksumIsWrong) {
    std::string packed = gzipped(counting({1200, 1000}).data.text());
    packed[packed.size() - 6] ^= 1;
    const Array array = packedArray(DType::Int64, {1200, 1000}, inflated(memorySource(Bytes::from(packed))));
    TestJob job;
    EXPECT_EQ(readBox(array, boxAt({0, 7}), job).textAt(0), "7");
    EXPECT_THAT(errorOf([&] { abbreviatedText(array, parseSlice("0", array.shape), job); }),
                isError(Damaged, "checksum does not match"));
    EXPECT_THAT(errorOf([&] { readBox(array, boxAt({0, 7}), job); }), isError(Damaged, "array 'data'"));
}

TEST(Unwrap, ReadsZstdEvenBehindASkippableFrame) {
    using namespace std::string_literals;
    const Block values = counting({3});
    const std::string npy = npyFile(values);
    // One frame of one raw block, as RFC 8878 lays it out.
    const size_t blockHeader = npy.size() << 3 | 1;
    const std::string frame = "\x28\xb5\x2f\xfd\x20"s + static_cast<char>(npy.size()) +
                              static_cast<char>(blockHeader) + static_cast<char>(blockHeader >> 8) + '\0' +
                              npy;
    const Scratch scratch;
    for (const std::string& bytes : {frame, "\x50\x2a\x4d\x18\4\0\0\0skip"s + frame})
        EXPECT_EQ(differenceBetween(readWhole(scratch.write("packed", bytes)), values), "");
}

struct Segmented {
    std::shared_ptr<CountingSource> file;
    ByteSourcePtr joined;
};

Segmented segmented(std::string_view plain, size_t segmentBytes) {
    std::string stored;
    std::vector<Segment> segments;
    for (size_t at = 0; at <= plain.size(); at += segmentBytes) {
        const std::string_view part = plain.substr(at, segmentBytes);
        const std::string packed = gzipped(part);
        segments.push_back({std::ssize(stored), std::ssize(packed), std::ssize(part)});
        stored += packed;
    }
    const auto file = std::make_shared<CountingSource>(Bytes::from(stored));
    return {file, segmentedSource(file, DeflateFrame::Gzip, segments)};
}

TEST(Segments, MayCutAnywhereAndOnlyTouchedOnesAreRead) {
    const Block values = counting({20, 30, 11});
    const auto [file, joined] = segmented(values.data.text(), 1001);
    const Array array = packedArray(DType::Int64, values.shape, joined);
    TestJob job;
    readSlice(array, parseSlice("::19, 0", array.shape), job);
    EXPECT_EQ(file->reads, 2);
    EXPECT_EQ(misreadOf(array, values, 30), "");
    EXPECT_EQ(rangeOf(joined, 1500, 9000)->segmentEnd(0), 502);
}

TEST(Segments, AHugeOneIsEnteredWithoutBeingHeld) {
    const Block values = counting({2'200'000});
    const auto [file, joined] = segmented(values.data.text(), values.data.size());
    const Array array = packedArray(DType::Int64, values.shape, joined);
    TestJob job({.threads = 2}, Priority::OnScreen);
    EXPECT_EQ(readBox(array, boxAt({1000}), job).textAt(0), "1000");
    EXPECT_LT(file->bytesRead, 100 * KiB);
    for (const std::string text : {"-5:", "::-100003", "1000000:1100000"}) {
        const Box box = parseSlice(text, values.shape).box;
        EXPECT_EQ(differenceBetween(readBox(array, box, job), valuesIn(values, box)), "") << text;
    }
    EXPECT_EQ(differenceBetween(readWhole(array), values), "");
    EXPECT_EQ(job.runtime().cache().usedBytes(), 0);
}

class OpenFile : public testing::Test {
protected:
    Error errorOfReading() const {
        return errorOf([&] { readWhole(*m_array); });
    }

    Scratch m_scratch;
    TestJob m_job;
    Block m_values = counting({1000});
    std::string m_other = npyFile(valuesIn(m_values, {{999, -1, 1000}}));
    std::string m_path = m_scratch.write("a.npy", npyFile(m_values));
    ArrayPtr m_array = openSource(m_path, m_job)->onlyArray(m_job);
};

TEST_F(OpenFile, ThatShrinksGivesAnError) {
    fs::resize_file(m_path, 500);
    EXPECT_THAT(errorOfReading(), isError(Changed, "shrank"));
}

TEST_F(OpenFile, ThatIsRewrittenGivesAnErrorUntilOpenedAgain) {
    const auto written = fs::last_write_time(m_path);
    writeFile(m_path, m_other);
    fs::last_write_time(m_path, written + std::chrono::milliseconds(20)); // The clock may not have ticked.
    EXPECT_THAT(errorOfReading(), isError(Changed, "changed on disk"));
    EXPECT_EQ(readWhole(m_path).textAt(0), "999");
}

TEST_F(OpenFile, ThatIsReplacedKeepsItsOldValues) {
    fs::rename(m_scratch.write("b.npy", m_other), m_path);
    EXPECT_EQ(differenceBetween(readWhole(*m_array), m_values), "");
}

TEST(Folders, ListTheirArraysAndNoKeyLeadsOutside) {
    const Scratch scratch;
    const std::string npy = npyFile(counting({2}));
    for (const std::string name : {"outside.npy", "in/b.npy", "in/sub/a.npy", "in/.hidden/c.npy"})
        scratch.write(name, npy);
    scratch.write("in/notes.txt", "hello");
    scratch.write("in/cut.npy", npy.substr(0, npy.size() - 1));
    scratch.write("in/twice.gz", gzipped(gzipped(npy)));
    TestJob job;
    std::vector<std::string> names;
    for (const ArrayPtr& array : openSource(scratch.path("in"), job)->allArrays(job))
        names.push_back(array->name + (array->problem() ? " (bad)" : ""));
    EXPECT_THAT(names, testing::ElementsAre("b", "cut (bad)", "sub/a", "twice.gz"));

    const StorePtr store = folderStore(scratch.path("in"));
    for (const std::string& key : {std::string("sub/../../outside.npy"), scratch.path("outside.npy")})
        EXPECT_THAT(errorOf([&] { store->open(key, job); }), isError(Damaged, "leads outside"));
    EXPECT_EQ(store->open("missing", job).bytes, nullptr);
}

} // namespace
} // namespace tg::test
