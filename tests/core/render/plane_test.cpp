#include "core/render/picture.h"
#include "core/render/plane.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

#include <QColor>

namespace tg::test {
namespace {

/// The values of one bin, row after row.
std::vector<double> binOf(const Block& block, const PlaneSpec& spec, const Plane& plane, int64_t number) {
    const Index bin = unravel(number, {plane.channels, plane.height(), plane.width()});
    const Shape strides = rowMajorStrides(block.shape);
    const auto offset = [&](int axis, int64_t at) { return spec.box[axis].at(at) * strides[axis]; };
    const int64_t rowEnd = std::min(plane.cells.rows, (bin[1] + 1) * plane.rowBin);
    const int64_t columnEnd = std::min(plane.cells.columns, (bin[2] + 1) * plane.columnBin);
    std::vector<double> values;
    for (int64_t row = bin[1] * plane.rowBin; row < rowEnd; ++row) {
        for (int64_t column = bin[2] * plane.columnBin; column < columnEnd; ++column)
            values.push_back(block.values<float>()[offset(spec.channelAxis, bin[0]) +
                                                   offset(spec.rowAxis, plane.cells.row + row) +
                                                   offset(spec.columnAxis, plane.cells.column + column)]);
    }
    return values;
}

void expectBins(const Array& array, const Block& block, const PlaneSpec& spec, const CellRect& cells,
                Resolution most) {
    TestJob job(tinyResources);
    const Plane sampled = samplePlane(array, spec, cells, most, job);
    const Plane pooled = poolPlane(array, spec, cells, most, job);
    ASSERT_LE(pooled.width(), most.width);
    ASSERT_LE(pooled.height(), most.height);
    EXPECT_EQ(sampled.isComplete(), cells.rows <= most.height && cells.columns <= most.width);
    for (int64_t number = 0; number < std::ssize(pooled.values); ++number) {
        std::vector<double> values = binOf(block, spec, pooled, number);
        ASSERT_THAT(sampled.values[number], testing::NanSensitiveDoubleEq(values[0])) << number;
        const bool hasNan = std::erase_if(values, [](double value) { return std::isnan(value); }) > 0;
        ASSERT_EQ(std::isnan(pooled.values[number]), hasNan) << number;
        if (values.empty())
            continue;
        const auto [low, high] = std::ranges::minmax(values);
        ASSERT_EQ(std::pair(pooled.lows[number], pooled.highs[number]), std::pair(low, high)) << number;
        ASSERT_TRUE(hasNan || (pooled.values[number] >= low && pooled.values[number] <= high)) << number;
    }
}

TEST(Planes, AgreeWithTheirCellsForEveryChoiceOfAxes) {
    Random random(1);
    std::array axes{0, 1, 2};
    for (int round = 0; round < 36; ++round) {
        std::ranges::next_permutation(axes);
        Shape shape(3);
        shape[axes[0]] = random.oneIn(6) ? 1 : random.between(2, 40);
        shape[axes[1]] = random.oneIn(6) ? 1 : random.between(2, 1300);
        shape[axes[2]] = random.oneIn(2) ? 1 : 3;
        Block block = Block::allocate(DType::Float32, shape);
        for (float& value : block.writable<float>())
            value = random.oneIn(500) ? NAN : static_cast<float>(random.between(-999, 999));
        const Array array = round % 5 == 0 ? *arrayOf("data", block)
                                           : packedArray(block.dtype, shape, memorySource(block.data));
        const bool isTransposed = random.oneIn(2);
        const PlaneSpec spec{parseSlice(random.oneIn(2) ? "..." : "::-1, ::2, ::-1", shape).box,
                             axes[isTransposed ? 1 : 0], axes[isTransposed ? 0 : 1], axes[2]};
        CellRect cells = spec.allCells();
        cells = {cells.rows / 7, cells.columns / 9, cells.rows - cells.rows / 5,
                 cells.columns - cells.columns / 8};
        SCOPED_TRACE(round);
        expectBins(array, block, spec, cells, {random.between(1, 60), random.between(1, 60)});
    }
}

TEST(Planes, HideNoLoneSpikeNanOrInf) {
    for (const Shape& shape : {Shape{300, 700}, Shape{210'000}}) {
        for (const float lone : {1000.0F, -1000.0F, NAN, -INFINITY}) {
            Random random(2);
            Block block = Block::allocate(DType::Float32, shape);
            std::ranges::generate(block.writable<float>(), [&] { return random.between(-9, 9); });
            block.writable<float>()[123'457] = lone;
            const PlaneSpec spec = guessPlane(Slice::all(shape), false);
            TestJob job;
            const Plane plane = poolPlane(*arrayOf("data", block), spec, spec.allCells(), {16, 16}, job);
            EXPECT_THAT(plane.values, testing::Contains(testing::NanSensitiveDoubleEq(lone)).Times(1));
            EXPECT_EQ(plane.range.hasNan, std::isnan(lone));
            EXPECT_EQ(plane.range.low, lone == -1000 ? -1000 : -9);
            EXPECT_EQ(job.progress(), 1);
        }
    }
}

TEST(Planes, AreGuessedFromTheShape) {
    const auto axesOf = [](const Shape& shape) {
        const PlaneSpec spec = guessPlane(Slice::all(shape), true);
        return Index{spec.rowAxis, spec.columnAxis, spec.channelAxis};
    };
    EXPECT_EQ(axesOf({9}), (Index{noAxis, 0, noAxis}));
    EXPECT_EQ(axesOf({9, 3}), (Index{0, 1, noAxis}));
    EXPECT_EQ(axesOf({32, 32, 3}), (Index{0, 1, 2}));
    EXPECT_EQ(axesOf({10, 3, 32, 32}), (Index{2, 3, 1}));
    EXPECT_EQ(axesOf({10, 28, 28, 1}), (Index{1, 2, noAxis}));
}

TEST(Planes, PaintChannelsAsColoursAndMarkANan) {
    const ArrayPtr array =
        arrayOf("data", blockOf<float>(DType::Float32, {1, 2, 3}, {1, 0, 0.2F, 0, NAN, 0}));
    const PlaneSpec spec{wholeBox(array->shape), 0, 1, 2};
    TestJob job;
    const Plane plane = samplePlane(*array, spec, spec.allCells(), {9, 9}, job);
    const Image image = paintPlane(plane, scaleFor({}, imageRange(array->dtype, plane.range)));
    EXPECT_EQ(image.pixel(0, 0), qRgb(255, 0, 51));
    EXPECT_EQ(image.pixel(1, 0), nanColour);
}

TEST(Planes, RareLabelsTakeTheirColoursFromTheHueCircle) {
    for (int label = 13; label < labelLimit; ++label) {
        const QColor expected =
            QColor::fromHsv(label * 137 % 360, label % 2 == 0 ? 215 : 125, 240 - label % 3 * 60);
        EXPECT_EQ(labelColour(label), expected.rgb()) << label;
    }
}

TEST(Planes, AlwaysGetAUsableScale) {
    for (const double value :
         {0.0, -4.0, 5e-324, 1.7976931348623157e308, -1.7976931348623157e308, double{NAN}}) {
        for (const ColourChoice& choice : {ColourChoice{}, {.logarithmic = true}, {.centredOnZero = true}}) {
            ValueRange range;
            range.include(std::span(&value, 1));
            const ColourScale scale = scaleFor(choice, range);
            EXPECT_LT(scale.low, scale.high) << value;
            EXPECT_TRUE(std::isfinite(scale.low) && std::isfinite(scale.high)) << value;
            EXPECT_TRUE(!scale.logarithmic || scale.low > 0) << value;
        }
    }
}

} // namespace
} // namespace tg::test
