#include "core/engine/sparse_reader.h"

#include "core/analysis/scan/check.h"
#include "core/analysis/statistics/statistics.h"
#include "core/engine/slicer.h"
#include "core/render/plane.h"
#include "core/source/listed_source.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>

namespace tg::test {
namespace {

using namespace testing;

template <typename T>
Array sparseArray(DType dtype, const Shape& shape, const std::vector<int64_t>& indices,
                  const std::vector<T>& values) {
    return {.name = "s",
            .dtype = dtype,
            .shape = shape,
            .layout = sparseLayout({blockOf(DType::Int64, {std::ssize(values), std::ssize(shape)}, indices),
                                    blockOf(dtype, {std::ssize(values)}, values)})};
}

TEST(Sparse, ReadsAndPoolsLikeItsDenseTwin) {
    Random random(3);
    const Shape shape{23, 17};
    std::vector<int64_t> indices;
    std::vector<int32_t> values;
    std::vector<int32_t> dense(elementCount(shape));
    for (int entry = 0; entry < 500; ++entry) {
        indices.insert(indices.end(), {random.below(23), random.below(17)});
        values.push_back(static_cast<int32_t>(random.between(1, 99)));
        dense[indices.end()[-2] * 17 + indices.back()] += values.back();
    }
    const Array sparse = sparseArray(DType::Int32, shape, indices, values);
    const ArrayPtr twin = arrayOf("twin", blockOf(DType::Int32, shape, dense));
    EXPECT_EQ(misreadOf(sparse, readWhole(*twin), 40), "");

    TestJob job;
    const PlaneSpec spec{parseSlice("::-1, 1:", shape).box, 1, 0};
    const Plane ours = poolPlane(sparse, spec, {2, 1, 13, 21}, {11, 7}, job);
    const Plane theirs = poolPlane(*twin, spec, {2, 1, 13, 21}, {11, 7}, job);
    EXPECT_EQ(ours.values, theirs.values);
    EXPECT_EQ(ours.lows, theirs.lows);
    EXPECT_EQ(ours.highs, theirs.highs);
}

TEST(Sparse, NeverExpandsItsFill) {
    constexpr int64_t side = 1'000'000'000;
    const Array array =
        sparseArray<float>(DType::Float32, {side, side}, {side - 1, 5, 0, side - 1, 7, 7}, {-4, NAN, 8});
    TestJob job;
    const Statistics statistics = computeStatistics(array, wholeBox(array.shape), job);
    EXPECT_EQ(statistics.count, side * side);
    EXPECT_EQ(statistics.zeros, side * side - 3);
    EXPECT_EQ(statistics.nan, 1);
    EXPECT_EQ(statistics.min, -4);
    EXPECT_DOUBLE_EQ(statistics.mean(), 4e-18);
    EXPECT_DOUBLE_EQ(statistics.standardDeviation(), std::sqrt(80e-18));

    const PlaneSpec spec{wholeBox(array.shape), 0, 1};
    EXPECT_THAT(poolPlane(array, spec, spec.allCells(), {2, 2}, job).values, ElementsAre(8, IsNan(), -4, 0));
    EXPECT_THAT(checkSource(*listedSource({.arrays = {array}}), job).damaged, IsEmpty());
    EXPECT_EQ(readSlice(array, parseSlice("-1, 5", array.shape), job).textAt(0), "-4.0");
}

TEST(Sparse, RepeatsThatOverflowAreAnError) {
    const Array array = sparseArray<uint8_t>(DType::UInt8, {3}, {1, 1}, {200, 100});
    EXPECT_THAT(errorOf([&] { readWhole(array); }).message(), HasSubstr("more than uint8 holds"));
    EXPECT_EQ(readWhole(sparseArray<uint8_t>(DType::Bool, {1}, {0, 0}, {1, 1})).data.text(), "\1");
}

TEST(Sparse, TheCommandLineGivesItsEntriesAsStored) {
    const std::string path = fixture("twml/sparse.bin");
    EXPECT_EQ(runCli({"show", path, "records/0/1", "--sparse", "indices"}).out,
              "[[2 0 4]\n [0 3 1]\n [2 0 4]]\n");
    EXPECT_EQ(runCli({"show", path, "records/0/1", "--sparse", "values", "--slice=-1"}).out, "6\n");
    EXPECT_THAT(runCli({"show", fixture("npy/int8.npy"), "--sparse", "values"}).err, HasSubstr("dense"));
}

} // namespace
} // namespace tg::test
