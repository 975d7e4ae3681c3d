#include "core/render/plane.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"

#include <gtest/gtest.h>

namespace tg::test {
namespace {

TEST(AbsentChunks, ArePooledWithoutBeingExpanded) {
    constexpr int64_t side = 1'000'000;
    const auto chunkAt = [](const Index& at, Job&) -> Chunk {
        return AbsentChunk{
            blockOf<float>(DType::Float32, {}, {at == Index{2, 2} ? NAN : static_cast<float>(at[1])})};
    };
    const AxisCuts cuts = AxisCuts::every(side, 3 * side);
    const Array array{"data", DType::Float32, {3 * side, 3 * side}, Chunked{{cuts, cuts}, chunkAt}};
    const PlaneSpec spec{wholeBox(array.shape), 0, 1};
    TestJob job;
    const Plane plane = poolPlane(array, spec, spec.allCells(), {2, 2}, job);
    ASSERT_EQ(plane.values.size(), 4U);
    EXPECT_EQ(std::vector<double>(plane.lows.begin(), plane.lows.end()), (std::vector<double>{0, 1, 0, 1}));
    EXPECT_EQ(std::vector<double>(plane.highs.begin(), plane.highs.end()), (std::vector<double>{1, 2, 1, 2}));
    EXPECT_DOUBLE_EQ(plane.values[0], 1.0 / 3); // The mean.
    EXPECT_TRUE(std::isnan(plane.values[3]));
}

} // namespace
} // namespace tg::test
