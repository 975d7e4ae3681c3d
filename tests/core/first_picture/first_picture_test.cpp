#include "core/analysis/classes/class_counts.h"
#include "core/render/picture.h"
#include "core/render/pooling/bulk_sampler.h"
#include "core/render/pooling/clipped_bins.h"
#include "core/render/pooling/stack.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"
#include "tests/support/model.h"

#include <gtest/gtest.h>

namespace tg::test {
namespace {

Block doublesBy(const Shape& shape, const std::function<double(int64_t)>& valueAt) {
    Block block = Block::allocate(DType::Float64, shape);
    for (int64_t position = 0; double& value : block.writable<double>())
        value = valueAt(position++);
    return block;
}

Plane pictureOf(const Array& array, Resolution most = {20, 20}) {
    TestJob job;
    const PlaneSpec spec{wholeBox(array.shape), 0, 1};
    return completeStack(array, spec, noAxis, spec.allCells(), most, job);
}

std::string textOfCounts(const ArrayPtr& array) {
    TestJob job;
    std::string text;
    for (const auto& [label, code, count] : countClasses(array, wholeBox(array->shape), job).classes)
        text += fmt::format("{}:{} ", label, count);
    return text;
}

TEST(Bulk, IsTheSameForEveryTilingAndScreen) {
    Random random(1);
    const Block block = doublesBy({210, 330}, [&](int64_t) { return random.between(-1'000'000, 1'000'000); });
    // 9, 10, 11 and 12 share a factor with the count.
    std::vector<double> sample;
    for (int64_t position = 0; position < block.count(); position += 13)
        sample.push_back(block.values<double>()[position]);
    std::ranges::sort(sample);
    const std::pair expected(sample[sample.size() / 50], sample[sample.size() - 1 - sample.size() / 50]);
    for (const auto& [rows, columns] : {std::pair(210, 330), {7, 330}, {210, 1}, {33, 47}}) {
        const Array array = chunkedArray(block, {AxisCuts::every(rows, 210), AxisCuts::every(columns, 330)});
        for (const Resolution most : {Resolution{9, 14}, Resolution{400, 400}}) {
            TestJob job(tinyResources);
            const PlaneSpec spec{wholeBox(array.shape), 1, 0};
            const ValueRange range = completeStack(array, spec, noAxis, spec.allCells(), most, job).range;
            EXPECT_EQ(std::pair(range.bulkLow, range.bulkHigh), expected) << rows << " " << most.width;
            EXPECT_TRUE(range.isSigned && !range.hasOutliers());
        }
    }
}

TEST(Bulk, NeverMakesOutliersOfAllThatIsNotBackground) {
    const auto rangeOf = [](const std::function<double(int64_t)>& valueAt) {
        return pictureOf(*arrayOf("a", doublesBy({80, 100}, valueAt))).range;
    };
    EXPECT_FALSE(rangeOf([](int64_t i) { return i == 77 ? 1e6 : 3; }).hasOutliers());
    EXPECT_FALSE(rangeOf([](int64_t i) { return i % 101 == 0 ? 5000 + i : 0; }).hasOutliers());
    EXPECT_FALSE(rangeOf([](int64_t i) { return i % 2 == 0 ? -1.7e308 : 1.7e308; }).hasOutliers());
    EXPECT_FALSE(rangeOf([](int64_t) { return NAN; }).hasOutliers());
    const ValueRange sparse = rangeOf([](int64_t i) { return i == 1 ? 1e6 : i % 10 == 0 ? 1 + i % 7 : 0; });
    EXPECT_EQ(std::pair(sparse.bulkLow, sparse.bulkHigh), std::pair(0.0, 7.0));
    EXPECT_EQ(scaleFor({.clipsOutliers = true}, sparse), (ColourScale{.low = 0, .high = 8.75}));
    EXPECT_EQ(scaleFor({}, sparse).high, 1e6);
}

TEST(Bulk, TheFurthestOutliersAreFoundBesideAColumnOfThemAndUnderANan) {
    const Plane plane = pictureOf(*arrayOf("a", doublesBy({200, 200}, [](int64_t i) -> double {
                                               return i % 200 == 7  ? 100
                                                      : i == 30'150 ? 900
                                                      : i == 30'151 ? NAN
                                                      : i == 90     ? -40
                                                                    : static_cast<double>(i % 13 - 6) / 2;
                                           })));
    const ColourScale scale = withOverflow(scaleFor({.clipsOutliers = true}, plane.range), plane.range);
    EXPECT_EQ(scale, (ColourScale{.low = -4.5, .high = 4.5, .below = -40, .above = 900}));
    const std::vector<ClippedBin> bins = clippedBins(plane, plane.range, scale);
    ASSERT_EQ(bins.size(), 4U);
    EXPECT_TRUE(bins.front().cells.contains(150, 150));
    EXPECT_TRUE(bins.back().cells.contains(0, 90));
}

TEST(Bulk, CountsAbsentChunksHoweverSmall) {
    const Shape shape{1000, 1000};
    BulkSampler bulk({wholeBox(shape), 0, 1}, DType::Float64, shape);
    const Block fill = blockOf<double>(DType::Float64, {}, {-5});
    for (int chunk = 0; chunk < 4000; ++chunk)
        bulk.addFill(fill, 100);
    bulk.add(doublesBy({600, 1000}, [](int64_t i) { return 1 + i % 2; }), {0, 0});
    ValueRange range{.low = -5, .high = 2};
    bulk.describe(range);
    EXPECT_EQ(range.bulkLow, -5);
}

TEST(Bulk, ThePassIsSharedThoughAMaskLeavesNothingOut) {
    Array array = *arrayOf("a", doublesBy({40, 40}, [](int64_t i) { return i; }));
    const auto present = [](const Index&, Job&) -> Chunk {
        return AbsentChunk{blockOf<uint8_t>(DType::Bool, {}, {1})};
    };
    const AxisCuts cuts = AxisCuts::every(40, 40);
    array.validity =
        std::make_shared<const Array>(Array{"", DType::Bool, {40, 40}, Chunked{{cuts, cuts}, present}});
    TestJob job;
    std::atomic<int64_t> seen = 0;
    const PlaneSpec spec{wholeBox(array.shape), 0, 1};
    completeStack(array, spec, noAxis, spec.allCells(), {4, 4}, job,
                  [&](const Block& block, int64_t times) { seen += block.count() * times; });
    EXPECT_EQ(seen, 1600);
}

TEST(ClassCounts, AreExactAndInOrder) {
    EXPECT_EQ(
        textOfCounts(arrayOf("a", blockOf<uint64_t>(DType::UInt64, {4}, {UINT64_MAX, 3, UINT64_MAX - 1, 3}))),
        "3:2 18446744073709551614:1 18446744073709551615:1 ");
    EXPECT_EQ(textOfCounts(arrayOf("a", blockOf<int8_t>(DType::Int8, {3}, {5, -128, 5}))), "-128:1 5:2 ");
    EXPECT_EQ(textOfCounts(arrayOf("a", blockOf<uint8_t>(DType::Bool, {3}, {1, 0, 1}))), "False:1 True:2 ");
    const std::array<std::string_view, 4> words{"dog", "", "cat", "dog"};
    EXPECT_EQ(textOfCounts(arrayOf("a", Block::ofStrings({4}, words))), ":1 cat:1 dog:2 ");

    Block many = Block::allocate(DType::Int32, {1'200'000});
    for (int32_t position = 0; int32_t & value : many.writable<int32_t>())
        value = position++ % 3 / 2;
    EXPECT_EQ(textOfCounts(arrayOf("a", many)), "0:800000 1:400000 ");
}

TEST(ClassCounts, RefuseTooManyClasses) {
    Block ids = Block::allocate(DType::Int32, {ClassCounts::mostClasses + 1});
    std::iota(ids.writable<int32_t>().begin(), ids.writable<int32_t>().end(), 0);
    const Result<std::string> counts = attempt([&] { return textOfCounts(arrayOf("a", ids)); });
    ASSERT_FALSE(counts);
    EXPECT_EQ(counts.error().cause(), "there are over 100,000 different values, which are too many to count");
}

} // namespace
} // namespace tg::test
