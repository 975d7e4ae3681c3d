#include "core/samples/sample_scale.h"

#include "tests/support/files.h"
#include "tests/support/reading.h"
#include "tests/support/sample_export.h"
#include "tests/support/small_datasets.h"

#include <QImage>
#include <gmock/gmock.h>

#include <cmath>

namespace tg::test {
namespace {

using testing::ElementsAre;

template <typename T> Limits limitsOf(DType dtype, const std::vector<T>& values) {
    TestJob job;
    return wholeScale(arrayOf("x", blockOf(dtype, {std::ssize(values), 1, 1}, values)), job).limits;
}

Image shrunk(const Block& sample, const SampleScale& scale, int side) {
    return paintSample(sample, 0, *imageLayoutOf(*arrayOf("x", sample)), scale, {side, side});
}

int64_t countOf(const Image& image, Rgb colour) {
    return std::ranges::count(image.pixels(), colour);
}

TEST(SampleScale, IsTheUsualRangeOrElseTheExtremesOfAllSamples) {
    EXPECT_EQ(limitsOf<uint8_t>(DType::UInt8, {70, 90}), Limits(0, 255));
    EXPECT_EQ(limitsOf<uint8_t>(DType::UInt8, {14, 15, 16}), Limits(0, 16));
    EXPECT_EQ(limitsOf<int64_t>(DType::Int64, {3, 250}), Limits(0, 255));
    EXPECT_EQ(limitsOf<uint16_t>(DType::UInt16, {100, 4000}), Limits(100, 4000));
    EXPECT_EQ(limitsOf<float>(DType::Float32, {0.25, 0.75}), Limits(0, 1));
    EXPECT_EQ(limitsOf<float>(DType::Float32, {-2, NAN, 2.5, INFINITY}), Limits(-2, 2.5));
    EXPECT_EQ(limitsOf<float>(DType::Float32, {0, 0}), Limits(0, 1));
}

TEST(SampleScale, SaysWhileItKnowsOnlyTheFirstSamples) {
    std::vector<uint16_t> values(int64_t{5000} * 64, 1);
    values[0] = 3;
    values.back() = 5;
    TestJob job;
    const ArrayPtr masks = arrayOf("x", blockOf(DType::UInt16, {5000, 8, 8}, values));
    EXPECT_EQ(firstScale(masks, job).firstSamples, 4096);
    EXPECT_THAT(firstScale(masks, job).labels.values(), ElementsAre(1, 3));
    EXPECT_THAT(wholeScale(masks, job).labels.values(), ElementsAre(1, 3, 5));
    values.back() = 900;
    EXPECT_EQ(wholeScale(arrayOf("x", blockOf(DType::UInt16, {5000, 8, 8}, values)), job),
              (SampleScale{{1, 900}}));
    values[0] = 800;
    EXPECT_EQ(wholeScale(arrayOf("x", blockOf(DType::UInt16, {5000, 8, 8}, values)), job),
              (SampleScale{{1, 900}}));
}

TEST(Thumbnail, KeepsALoneNanOrLabelAtEverySize) {
    SampleScale mask;
    mask.labels.insert(2);
    for (const int side : {1, 7, 28, 56, 99, 100}) {
        for (const int at : {0, 1, 4321, 9999}) {
            std::vector<float> values(10'000, 0.5);
            values[at] = NAN;
            const Image picture = shrunk(blockOf(DType::Float32, {1, 100, 100}, values), {{0, 1}}, side);
            EXPECT_EQ(Shape({picture.width(), picture.height()}), Shape({side, side}));
            EXPECT_EQ(countOf(picture, nanColour), 1) << side << ' ' << at;
            std::vector<uint8_t> labels(10'000, 3);
            labels[at] = 2;
            const Image regions = shrunk(blockOf(DType::UInt8, {1, 100, 100}, labels), mask, side);
            EXPECT_TRUE(side == 1 || countOf(regions, labelColour(2)) == 1) << side << ' ' << at;
            EXPECT_EQ(countOf(regions, labelColour(2)) + countOf(regions, labelColour(3)), side * side);
        }
    }
}

TEST(Thumbnail, AveragesAPhotograph) {
    std::vector<uint8_t> stripes;
    for (int pixel = 0; pixel < 40 * 80; ++pixel)
        stripes.insert(stripes.end(), {static_cast<uint8_t>(pixel % 2 * 200), 10, 30});
    const Image picture = shrunk(blockOf(DType::UInt8, {1, 40, 80, 3}, stripes), {}, 20);
    EXPECT_EQ(Shape({picture.width(), picture.height()}), Shape({20, 10}));
    EXPECT_EQ(countOf(picture, qRgb(100, 10, 30)), 200);
}

TEST(SamplePngs, ShareOneRangeAndKeepAMasksValues) {
    const Scratch scratch;
    const auto firstPng = [&](const std::string& name, const Block& images,
                              const std::optional<Limits>& limits) {
        TestJob job;
        exportSamples(datasetAt(writeNpz(scratch.path(name + ".npz"), {{"images", images}})), {0},
                      SampleFormat::ClassFolders, scratch.path(name), job, limits);
        return QImage(QString::fromStdString(scratch.path(name + "/00000.png")));
    };
    const Block floats = blockOf<float>(DType::Float32, {2, 1, 2}, {-1, 0, -2, 3});
    const QImage whole = firstPng("whole", floats, {});
    EXPECT_THAT((std::array{qGray(whole.pixel(0, 0)), qGray(whole.pixel(1, 0))}), ElementsAre(51, 102));
    EXPECT_EQ(qGray(firstPng("chosen", floats, Limits(-4, 1)).pixel(1, 0)), 204);
    EXPECT_EQ(qGray(firstPng("dim", blockOf<uint8_t>(DType::UInt8, {1, 1, 3}, {14, 15, 16}), {}).pixel(1, 0)),
              15);

    const QImage mask = firstPng("mask", blockOf<uint8_t>(DType::UInt8, {1, 1, 3}, {0, 3, 255}), {});
    ASSERT_EQ(mask.format(), QImage::Format_Indexed8);
    EXPECT_THAT((std::array{mask.pixelIndex(0, 0), mask.pixelIndex(1, 0), mask.pixelIndex(2, 0)}),
                ElementsAre(0, 3, 255));
    EXPECT_EQ(mask.pixel(1, 0), labelColour(3));
}

} // namespace
} // namespace tg::test
