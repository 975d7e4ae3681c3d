#include "core/analysis/columns/cell_preview.h"
#include "core/analysis/columns/column_figures.h"
#include "core/engine/computed_layout.h"
#include "core/render/gaps.h"
#include "core/render/picture.h"
#include "core/render/scatter.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"

#include <gtest/gtest.h>

namespace tg::test {
namespace {

using Kind = CellPreview::Kind;
using Bars = std::vector<std::pair<std::string, int64_t>>;

template <typename T>
Array columnOf(DType dtype, const Shape& shape, const std::vector<T>& values,
               const std::vector<uint8_t>& present = {}) {
    Array column = *arrayOf("column", blockOf<T>(dtype, shape, values));
    if (!present.empty())
        column.validity = arrayOf("column", blockOf<uint8_t>(DType::Bool, shape, present));
    return column;
}

Array columnOfText(const std::vector<std::string>& texts) {
    return *arrayOf("column", Block::ofStrings({std::ssize(texts)},
                                               std::vector<std::string_view>(texts.begin(), texts.end())));
}

ColumnFigures figuresOfAll(const Array& column) {
    TestJob job;
    return figuresOfColumn(column, RowSample{{Box{Range::all(column.shape[0])}}}, job);
}

Bars barsOf(const ColumnFigures& figures) {
    Bars bars;
    for (const auto& [label, count] : figures.bars)
        bars.emplace_back(label, count);
    return bars;
}

TEST(ColumnFigures, TellMissingFromNanAndLeaveBothOutOfTheHistogram) {
    const ColumnFigures figures =
        figuresOfAll(columnOf<double>(DType::Float64, {6}, {0, 1e9, NAN, 20, 20, 9.5}, {1, 0, 1, 1, 1, 1}));
    EXPECT_EQ(figures.rows, 6);
    EXPECT_EQ(figures.missing, 1);
    EXPECT_EQ(figures.statistics.value_or(Statistics{}).nan, 1);
    const Bars bars = barsOf(figures);
    ASSERT_EQ(bars.size(), 20U);
    EXPECT_EQ(bars[0], Bars::value_type("0 to 1", 1));
    EXPECT_EQ(bars[9], Bars::value_type("9 to 10", 1));
    EXPECT_EQ(bars[19], Bars::value_type("19 to 20", 2));
}

TEST(ColumnFigures, BinIntegersExactlyUpToTheirEnds) {
    EXPECT_EQ(
        barsOf(figuresOfAll(columnOf<int64_t>(DType::Int64, {3}, {INT64_MAX, INT64_MAX - 2, INT64_MAX}))),
        (Bars{{"9223372036854775805", 1}, {"9223372036854775806", 0}, {"9223372036854775807", 2}}));
    EXPECT_EQ(barsOf(figuresOfAll(columnOf<float>(DType::Float32, {2}, {1.5F, 1.5F}))), (Bars{{"1.5", 2}}));
}

TEST(ColumnFigures, CountClassesInOrderAndTextByFrequency) {
    Array classes = columnOf<int8_t>(DType::Int8, {5}, {1, 1, -1, 0, 7}, {1, 1, 1, 1, 0});
    classes.categories = std::make_shared<Categories>(Categories{{0, "cat"}, {1, "dog"}});
    EXPECT_EQ(barsOf(figuresOfAll(classes)), (Bars{{"-1", 1}, {"0 cat", 1}, {"1 dog", 2}}));
    EXPECT_EQ(barsOf(figuresOfAll(columnOfText({"b", "", "b", "a"}))),
              (Bars{{"'b'", 2}, {"''", 1}, {"'a'", 1}}));

    const std::string start(100, 'x');
    const ColumnFigures unique = figuresOfAll(columnOfText({start + "a", start + "b"}));
    EXPECT_EQ(unique.distinct, 2);
    EXPECT_TRUE(unique.bars.empty());
}

TEST(ColumnFigures, NameNoMostFrequentValueAmongTooManyToCount) {
    std::vector<std::string> texts(100'000, "late but frequent");
    for (int i = 0; i < 70'000; ++i)
        texts[i] = std::to_string(std::max(i, 9));
    const ColumnFigures figures = figuresOfAll(columnOfText(texts));
    EXPECT_EQ(figures.distinct, ColumnFigures::mostDistinct + 1);
    EXPECT_TRUE(figures.bars.empty());
}

TEST(ColumnFigures, OfAHugeColumnAreOfRunsFromAllOverIt) {
    constexpr int64_t rows = 3'200'000'000;
    const auto count = [](const Box& box, Job&) {
        Block block = Block::allocate(DType::Int64, shapeOf(box));
        std::iota(block.writable<int64_t>().begin(), block.writable<int64_t>().end(), box[0].start);
        return block;
    };
    const Array column{
        "n", DType::Int64, {rows}, computedLayout({AxisCuts::every(10'000, rows)}, {{}, 8, count})};
    TestJob job;
    const ColumnFigures figures = figuresOfColumn(column, quickSample(column, wholeBox({rows}), 2), job);
    EXPECT_EQ(figures.rows, 1'000'000);
    EXPECT_EQ(figures.statistics.value_or(Statistics{}).max, 3'000'062'499.0L);

    // Too many values to keep for the second pass.
    const ColumnFigures more = figuresOfColumn(column, RowSample{{Box{Range{5, 1, 3'000'000}}}}, job);
    EXPECT_EQ(barsOf(more).back(), Bars::value_type("2850005 to 3000004", 150'000));
}

TEST(CellPreview, AbbreviatesListsTextAndBytes) {
    TestJob job;
    const Array lists = columnOf<int8_t>(DType::Int8, {3, 2, 2}, {1, 2, 3, 4, 0, 0, 0, 8, 0, 0, 0, 0},
                                         {1, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0});
    const std::vector<CellPreview> cells = previewColumn(lists, {Range::all(3)}, {.values = 3}, job);
    EXPECT_EQ(cells[0].text + cells[0].note, "[1 -- 3 …]2 × 2");
    EXPECT_EQ(cells[1].text, "[-- -- -- …]");
    EXPECT_EQ(cells[2].kind, Kind::Missing);
    EXPECT_EQ(figuresOfAll(lists).missing, 1);
    EXPECT_TRUE(figuresOfAll(lists).bars.empty());

    Array strings = columnOfText({"aéé", "", std::string(2048, '\xff')});
    strings.isBinary = true;
    const std::vector<CellPreview> texts = previewCells(strings, {Range::all(3)}, {2, 4}, job);
    EXPECT_EQ(texts[0].text, "aé…");
    EXPECT_EQ(texts[1].kind, Kind::Text);
    EXPECT_EQ(texts[2].text + texts[2].note, "ff ff …" + formatBytes(2048));
}

TEST(Gaps, StayOutOfPooledValuesAndDifferFromNan) {
    const Array line = columnOf<float>(DType::Float32, {12}, {2, 99, 4, 99, 99, 99, NAN, 99, 1, 2, 3, 4},
                                       {1, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1, 1});
    const PlaneSpec spec{wholeBox(line.shape), noAxis, 0};
    TestJob job;
    const Plane pooled = poolPlane(line, spec, spec.allCells(), {4, 1}, job);
    EXPECT_EQ(pooled.values[0], 3);
    EXPECT_EQ(pooled.range.high, 4);
    const Image picture = paintPlane(pooled, scaleFor({}, pooled.range));
    EXPECT_EQ(picture.pixel(1, 0), missingColour);
    EXPECT_EQ(picture.pixel(2, 0), nanColour);

    const Plane exact = samplePlane(line, spec, {0, 0, 1, 6}, {6, 1}, job);
    EXPECT_TRUE(exact.range.hasGaps && !exact.range.hasNan && isGap(exact.values[1]));
    EXPECT_EQ(exact.range.high, 4);

    const PairSummary pairs = summarisePairs(line, line, job);
    EXPECT_EQ(std::pair(pairs.withMissing, pairs.withNan), (std::pair<int64_t, int64_t>(5, 1)));
}

} // namespace
} // namespace tg::test
