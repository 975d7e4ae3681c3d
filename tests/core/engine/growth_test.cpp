// The work of a stream follows what is stored, whatever the layout and the budget.
#include "core/analysis/derive/reduction.h"
#include "core/analysis/diff/difference.h"
#include "core/analysis/search/search.h"
#include "core/analysis/statistics/histogram.h"
#include "core/engine/sparse_reader.h"
#include "core/engine/tiles.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tg::test {
namespace {

constexpr Resources smallBudget{.memory = 512 * KiB, .threads = 2};

std::vector<AxisCuts> gridOf(const Shape& chunk, const Shape& shape) {
    std::vector<AxisCuts> grid(shape.size());
    std::ranges::transform(chunk, shape, grid.begin(), &AxisCuts::every);
    return grid;
}

/// Encoded chunks that count their decodes. If `shard` is given, they lie in nested arrays of that shape.
Array counted(const Block& values, const Shape& chunk, std::atomic<int64_t>& decodes,
              const Shape& shard = {}) {
    const Array plain = packedArray(values.dtype, values.shape, memorySource(values.data));
    const std::vector<AxisCuts> grid = gridOf(shard.empty() ? chunk : shard, values.shape);
    const auto chunkAt = [=, &decodes](const Index& at, Job& job) -> Chunk {
        const Box box = chunkBox(grid, at);
        if (!shard.empty())
            return std::make_shared<const Array>(counted(readBox(plain, box, job), chunk, decodes));
        return EncodedChunk{elementCount(shapeOf(box)) * dtypeSize(plain.dtype), [=, &decodes](Job& decoder) {
                                ++decodes;
                                return readBox(plain, box, decoder);
                            }};
    };
    return {"data", values.dtype, values.shape, Chunked{grid, chunkAt}};
}

std::string exported(const Array& array, const Box& box, Job& job) {
    std::string bytes;
    streamInOrder(
        array, box, job, [](const Tile& tile) { return tile.block.data; },
        [&](std::string_view part) { bytes += part; });
    return bytes;
}

TEST(Growth, EachChunkIsDecodedOnceInAnyOrder) {
    struct Case {
        Shape chunk;
        Shape shard;
        int64_t chunks;
    };
    Random random(1);
    const Block values = randomBlock(DType::Int32, {2, 500, 400}, random);
    for (const Case& layout :
         {Case{{2, 500, 4}, {}, 100}, Case{{1, 500, 90}, {}, 10}, Case{{2, 500, 400}, {}, 1},
          Case{{2, 500, 200}, {}, 2}, Case{{1, 300, 400}, {}, 4}, Case{{2, 500, 4}, {2, 500, 200}, 100},
          Case{{2, 500, 40}, {2, 500, 400}, 10}}) {
        SCOPED_TRACE(formatShape(layout.chunk) + " in " + formatShape(layout.shard));
        std::atomic<int64_t> decodes = 0;
        const auto fresh = [&] { return counted(values, layout.chunk, decodes, layout.shard); };
        for (const Box& box : {wholeBox(values.shape), Box{{1, -1, 2}, {499, -2, 250}, {1, 1, 398}}}) {
            TestJob job(smallBudget);
            EXPECT_TRUE(exported(fresh(), box, job) == valuesIn(values, box).data.text());
            EXPECT_EQ(job.progress(), 1);
            EXPECT_EQ(decodes.exchange(0), layout.chunks);
            forEachTile(fresh(), box, TileOrder::Any, job, [](const Tile&) {});
            EXPECT_EQ(decodes.exchange(0), layout.chunks);
        }
        EXPECT_EQ(misreadOf(fresh(), values, 1, 2), "");
    }
}

TEST(Growth, LargeChunksOfStringsAreDecodedOnce) {
    Random random(2);
    const Block values = randomBlock(DType::String, {80, 100}, random);
    std::atomic<int64_t> decodes = 0;
    const Array array =
        chunkedArray(values, gridOf({80, 50}, values.shape), [&](const Index&) { ++decodes; });
    TestJob job(tinyResources);
    EXPECT_EQ(computeStatistics(array, wholeBox(array.shape), job).count, 8000);
    EXPECT_EQ(decodes.exchange(0), 2);
    TestJob ordered(tinyResources);
    forEachTile(array, wholeBox(array.shape), TileOrder::RowMajor, ordered, [](const Tile&) {});
    EXPECT_EQ(decodes, 2);
    EXPECT_EQ(misreadOf(array, values, 1, 2), "");
}

TEST(Growth, FortranOrderInOneStreamIsReadOnce) {
    Random random(3);
    const Block values = randomBlock(DType::Int32, {300, 200, 8}, random);
    const auto source = std::make_shared<CountingSource>(values.data, ReadHints{.sequential = true});
    const auto over = [](ByteSourcePtr bytes) {
        const Shape shape{8, 200, 300};
        return Array{"data", DType::Int32, shape,
                     Strided{std::move(bytes), 0, columnMajorStrides(shape, 4), 4}};
    };
    TestJob job(smallBudget);
    const Array array = over(source);
    EXPECT_TRUE(exported(array, wholeBox(array.shape), job) ==
                readWhole(over(memorySource(values.data))).data.text());
    EXPECT_EQ(source->bytesRead, values.data.size());
}

/// 6,400 square chunks, of which the three that begin the diagonal hold `stored`.
Array vast(float fill, float stored, int64_t side) {
    const Shape shape{80 * side, 80 * side};
    const auto chunkAt = [=](const Index& at, Job&) -> Chunk {
        if (at[0] != at[1] || at[0] > 2)
            return AbsentChunk{blockOf<float>(DType::Float32, {}, {fill})};
        const Bytes one = blockOf<float>(DType::Float32, {}, {stored}).data;
        return std::make_shared<const Array>(
            Array{"chunk", DType::Float32, {side, side}, Strided{memorySource(one), 0, {0, 0}, 4}});
    };
    return {"data", DType::Float32, shape, Chunked{gridOf({side, side}, shape), chunkAt}};
}

TEST(Growth, AbsentChunksAreCountedAndFoundWithoutBeingExpanded) {
    for (const int64_t side : {30, 4000}) {
        TestJob job;
        const Array array = vast(NAN, 2, side);
        const Box box = wholeBox(array.shape);
        const int64_t stored = 3 * side * side;
        const int64_t absent = elementCount(array.shape) - stored;

        const Statistics figures = computeStatistics(array, box, job);
        EXPECT_EQ(figures.count, absent + stored);
        EXPECT_EQ(figures.nan, absent);
        EXPECT_EQ(figures.finite, stored);
        EXPECT_EQ(figures.mean(), 2);
        EXPECT_EQ(job.progress(), 1);

        const Matches matches = findMatches(array, box, Condition::nan(), 80 * side, job);
        EXPECT_EQ(matches.total, absent);
        ASSERT_EQ(std::ssize(matches.first), 80 * side);
        EXPECT_EQ(matches.first.front().indexIn(box), (Index{0, side}));
        EXPECT_EQ(matches.first.back().indexIn(box), (Index{1, 2 * side - 1}));
        EXPECT_TRUE(std::isnan(matches.first.back().value().values<float>()[0]));
    }
}

TEST(Growth, AFiniteFillWeighsAsManyValuesAsItStandsFor) {
    TestJob job;
    constexpr int64_t side = 1000;
    const Array array = vast(1, 5, side);
    const Box box = wholeBox(array.shape);
    const int64_t stored = 3 * side * side;
    const int64_t absent = elementCount(array.shape) - stored;
    const double share = 3.0 / 6400;

    const Statistics figures = computeStatistics(array, box, job);
    EXPECT_DOUBLE_EQ(figures.mean(), 1 + 4 * share);
    EXPECT_DOUBLE_EQ(figures.standardDeviation(), 4 * std::sqrt(share * (1 - share)));
    EXPECT_EQ(computeHistogram(array, box, Bins::even(1, 5, 2, array.dtype), job).counts,
              (std::vector{absent, stored}));
    EXPECT_EQ(clippedRange(array, box, figures, 1, job), std::pair(1.0, 1.0));
    const Difference difference = computeDifference(array, vast(3, 5, side), {}, job);
    EXPECT_EQ(difference.differing, absent);
    EXPECT_EQ(difference.finite, absent + stored);
    EXPECT_EQ(difference.products, 3 * absent + 25 * stored);
}

TEST(Growth, ASparseArrayIsReducedWithoutItsFill) {
    constexpr int64_t length = 1'000'000'000'000;
    const auto array = std::make_shared<const Array>(
        Array{"data",
              DType::Float64,
              {3, length},
              sparseLayout({blockOf<int64_t>(DType::Int64, {3, 2}, {0, 5, 0, length - 1, 2, 7}),
                            blockOf<double>(DType::Float64, {3}, {3, 4, -2})})});
    TestJob job;
    const auto along = [&](Reduction reduction) {
        const Block block =
            readWhole(*reduced(array, Slice::all(array->shape), reduction, {1}, job.runtime()));
        return std::vector(block.values<double>().begin(), block.values<double>().end());
    };
    EXPECT_EQ(along(Reduction::Sum), (std::vector{7.0, 0.0, -2.0}));
    EXPECT_EQ(along(Reduction::Min), (std::vector{0.0, 0.0, -2.0}));
    EXPECT_EQ(along(Reduction::Max), (std::vector{4.0, 0.0, 0.0}));
    EXPECT_EQ(along(Reduction::Mean), (std::vector{7e-12, 0.0, -2e-12}));
    EXPECT_NEAR(along(Reduction::Std)[0], std::sqrt(25e-12 - 49e-24), 1e-19);
}

} // namespace
} // namespace tg::test
