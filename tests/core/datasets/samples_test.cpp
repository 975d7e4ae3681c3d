#include "core/samples/samples.h"

#include "core/io/codecs/deflate.h"
#include "core/samples/dataset.h"
#include "core/samples/reordering.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"
#include "tests/support/sample_export.h"
#include "tests/support/small_datasets.h"

#include <QImage>
#include <gmock/gmock.h>

#include <filesystem>
#include <numeric>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Block expectedImages(const SampleList& samples) {
    std::vector<uint8_t> pixels;
    for (const int64_t sample : samples) {
        for (int64_t pixel = 0; pixel < 784; ++pixel)
            pixels.push_back((sample + pixel) % 251);
    }
    return blockOf(DType::UInt8, {std::ssize(samples), 28, 28}, pixels);
}

TEST(Samples, AreGatheredInAnyOrderUnderAnyBudget) {
    const Scratch scratch;
    const ArrayPtr images =
        datasetAt(scratch.write("file", gzipWhole(idxImages(2000)).text())).splits.at(0).images;
    const SampleList wanted{1999, 0, 7, 7, 1500, 8, 300};
    TestJob job;
    EXPECT_EQ(differenceBetween(readSamples(*images, wanted, job), expectedImages(wanted)), "");
    for (const int64_t memory : {int64_t{1}, 8 * KiB, MiB})
        EXPECT_EQ(misreadOf(*gatheredSamples(images, wanted, Runtime({memory})), expectedImages(wanted), 3),
                  "");
}

TEST(Samples, AreShuffledInOnePassUnderAnyBudget) {
    const Scratch scratch;
    const Block stored = expectedImages(allSamples(2000));
    SampleList order = allSamples(2000);
    shuffleSamples(order, 5);
    for (const int64_t memory : {int64_t{1}, 100 * KiB, MiB}) {
        const auto bytes = std::make_shared<CountingSource>(stored.data);
        const Array images = packedArray(DType::UInt8, stored.shape, bytes);
        TestJob job({.memory = memory, .threads = 2});
        EXPECT_TRUE(isTooLargeToGather(images, job.runtime()));
        const ArrayPtr shuffled = reorderedOnDisk(images, order, scratch.path("."), job);
        EXPECT_EQ(differenceBetween(readWhole(*shuffled), expectedImages(order)), "");
        EXPECT_EQ(bytes->bytesRead, stored.data.size());
    }
}

TEST(Samples, GatheringNoticesDamageBeyondTheSamplesThatItNeeds) {
    const Scratch scratch;
    std::string packed(gzipWhole(idxImages(12'000)).text());
    packed[packed.size() - 6] ^= 1;
    const ArrayPtr images = datasetAt(scratch.write("file", packed)).splits.at(0).images;
    EXPECT_THAT(errorOf([&] { readWhole(*gatheredSamples(images, {0}, Runtime())); }).message(),
                HasSubstr("checksum"));
}

TEST(Samples, ASeedAlwaysGivesTheSameOrder) {
    SampleList samples = allSamples(8);
    shuffleSamples(samples, 1);
    EXPECT_THAT(samples, ElementsAre(4, 6, 3, 5, 1, 7, 2, 0));
}

TEST(SampleImage, KeepsEveryByteAndFindsTheChannels) {
    std::vector<uint8_t> ramp(256);
    std::iota(ramp.begin(), ramp.end(), 0);
    const Block flat = blockOf(DType::UInt8, {1, 256}, ramp);
    const ImageLayout square = *imageLayoutOf(*arrayOf("x", flat));
    const Image image = paintSample(flat, 0, square, {});
    for (int value = 0; value < 256; ++value)
        ASSERT_EQ(image.pixel(value % 16, value / 16), qRgb(value, value, value));
    EXPECT_EQ(paintSample(flat, 0, square.transposed(), {}).pixel(1, 0), qRgb(16, 16, 16));

    ramp.resize(30);
    const Block last = blockOf(DType::UInt8, {1, 2, 5, 3}, ramp);
    const Block first = blockOf(DType::UInt8, {1, 3, 2, 5}, ramp);
    EXPECT_EQ(paintSample(last, 0, *imageLayoutOf(*arrayOf("x", last)), {}).pixel(1, 1), qRgb(18, 19, 20));
    EXPECT_EQ(paintSample(first, 0, *imageLayoutOf(*arrayOf("x", first)), {}).pixel(1, 1), qRgb(6, 16, 26));
}

class SampleExport : public testing::Test {
protected:
    SampleExport() {
        scratch.write("in/emnist-letters-train-images-idx3-ubyte", idxImages(4));
        scratch.write("in/emnist-letters-train-labels-idx1-ubyte", idxLabels("1212"));
        dataset = datasetAt(scratch.path("in"));
    }

    Scratch scratch;
    Dataset dataset;
    TestJob job;
};

TEST_F(SampleExport, ClassMeansAverageEachClass) {
    const Block means = classMeans(dataset.splits[0], job);
    EXPECT_EQ(means.shape, (Shape{2, 28, 28}));
    EXPECT_EQ(means.values<double>()[10], 11);
    EXPECT_EQ(means.values<double>()[784 + 10], 12);
}

TEST_F(SampleExport, NpzAndIdxHoldTheSamplesAsStored) {
    exportSamples(dataset, {3, 0}, SampleFormat::Npz, scratch.path("out.npz"), job);
    exportSamples(dataset, {3, 0}, SampleFormat::IdxPair, scratch.path("out"), job);
    EXPECT_THAT(readWhole(scratch.path("out.npz"), "indices").values<int64_t>(), ElementsAre(3, 0));
    for (const char* name : {"out.npz", "out-labels-idx1-ubyte"}) {
        const Split split = datasetAt(scratch.path(name)).splits.at(0);
        EXPECT_EQ(differenceBetween(readWhole(*split.images), expectedImages({3, 0})), "");
        EXPECT_THAT(readWhole(*split.labels).values<uint8_t>(), ElementsAre(2, 1));
    }
}

TEST_F(SampleExport, PngsGoInAFolderPerClassAndOverwriteNothing) {
    dataset.classes[0].name = "../T-shirt/top";
    exportSamples(dataset, {3, 0}, SampleFormat::ClassFolders, scratch.path("out"), job);
    EXPECT_TRUE(std::filesystem::exists(scratch.path("out/1__T-shirt_top/00000.png")));
    const QImage image(QString::fromStdString(scratch.path("out/2_b/00003.png")));
    ASSERT_EQ(image.format(), QImage::Format_Grayscale8);
    for (int row = 0; row < 28; ++row)
        ASSERT_TRUE(std::equal(image.scanLine(row), image.scanLine(row) + 28,
                               expectedImages({3}).data.data() + 28 * row));
    EXPECT_THAT(errorOf([&] {
                    exportSamples(dataset, {1}, SampleFormat::ClassFolders, scratch.path("out"), job);
                }).message(),
                HasSubstr("not empty"));
}

} // namespace
} // namespace tg::test
