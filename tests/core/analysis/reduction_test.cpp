#include "core/analysis/derive/reduction.h"

#include "core/analysis/derive/reshape.h"
#include "core/analysis/diff/subtraction.h"
#include "core/engine/slicer.h"
#include "core/formats/open_source.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

Block reduce(const Block& values, Reduction reduction, const std::vector<int64_t>& axes = {},
             const std::string& slice = "", Resources resources = tinyResources) {
    TestJob job(resources);
    const ArrayPtr result =
        reduced(arrayOf("x", values), parseSlice(slice, values.shape), reduction, axes, job.runtime());
    return readUnverified(*result, wholeBox(result->shape), job);
}

TEST(Reduction, IntegerSumsMatchAPlainLoopOverAnyAxes) {
    Random random(3);
    const Shape shape{7, 90, 80};
    const Block values = randomBlock(DType::Int32, shape, random);
    for (int mask = 1; mask < 8; ++mask) {
        std::vector<int64_t> axes;
        for (int axis = 0; axis < 3; ++axis) {
            if ((mask >> axis & 1) != 0)
                axes.push_back(axis - 3);
        }
        const Block sums = reduce(values, Reduction::Sum, axes);
        std::vector<int64_t> expected(sums.count());
        for (int64_t i = 0; i < values.count(); ++i) {
            const Index at = unravel(i, shape);
            int64_t place = 0;
            for (int axis = 0; axis < 3; ++axis)
                place = (mask >> axis & 1) != 0 ? place : place * shape[axis] + at[axis];
            expected.at(place) += values.values<int32_t>()[i];
        }
        EXPECT_EQ(differenceBetween(sums, blockOf(DType::Int64, sums.shape, expected)), "") << mask;
    }
}

TEST(Reduction, AxesAreThoseOfTheSlice) {
    const Block values = blockOf<uint8_t>(DType::UInt8, {2, 2, 3}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    EXPECT_EQ(differenceBetween(reduce(values, Reduction::Max, {1}, "1, None, :, ::-2"),
                                blockOf<uint8_t>(DType::UInt8, {1, 2}, {11, 9})),
              "");
    EXPECT_THAT(errorOf([&] { reduce(values, Reduction::Max, {2}, "0"); }).message(),
                HasSubstr("out of bounds"));
    EXPECT_THAT(errorOf([&] { reduce(values, Reduction::Max, {0, -3}); }).message(), HasSubstr("twice"));
}

TEST(Reduction, UnequalTilesMergeWithoutLosingDigitsToAnOffset) {
    std::vector<double> ramp(10'001);
    std::iota(ramp.begin(), ramp.end(), 1e12);
    const Block values = blockOf(DType::Float64, {std::ssize(ramp)}, ramp);
    EXPECT_DOUBLE_EQ(reduce(values, Reduction::Mean).values<double>()[0], 1e12 + 5000);
    EXPECT_NEAR(reduce(values, Reduction::Std).values<double>()[0], std::sqrt((10'001.0 * 10'001 - 1) / 12),
                1e-9);
}

TEST(Reduction, DeviationIsFiniteWhileTheSumOfSquaresIs) {
    std::vector<double> step(10'000, 1e151);
    step[0] = 0;
    const Block values = blockOf(DType::Float64, {std::ssize(step)}, step);
    EXPECT_NEAR(reduce(values, Reduction::Std, {}, "", {}).values<double>()[0] / 1e147, std::sqrt(9'999.0),
                1e-4);
}

TEST(Reduction, LargeIntegersAreExactOrRefused) {
    const Block values = blockOf<int64_t>(DType::Int64, {3}, {INT64_MAX, 5, -6});
    EXPECT_THAT(reduce(values, Reduction::Sum).values<int64_t>(), ElementsAre(INT64_MAX - 1));
    EXPECT_THAT(reduce(values, Reduction::Max).values<int64_t>(), ElementsAre(INT64_MAX));
    EXPECT_THAT(errorOf([&] { reduce(values, Reduction::Sum, {}, ":2"); }).message(),
                HasSubstr("9223372036854775812 does not fit"));
}

TEST(Reduction, NanSpreadsAndEmptyInputIsAsInNumPy) {
    const Block values = blockOf<float>(DType::Float32, {2, 3}, {1, NAN, 3, 2, 2, 2});
    for (const Reduction reduction : {Reduction::Min, Reduction::Max, Reduction::Mean})
        EXPECT_THAT(reduce(values, reduction, {1}).values<float>(), ElementsAre(IsNan(), 2));
    EXPECT_THAT(reduce(values, Reduction::Sum, {1}, ":, :0").values<float>(), ElementsAre(0, 0));
    EXPECT_THAT(reduce(values, Reduction::Std, {1}, ":, :0").values<float>(), ElementsAre(IsNan(), IsNan()));
    EXPECT_EQ(errorOf([&] { reduce(values, Reduction::Min, {1}, ":, :0"); }).kind(), ErrorKind::Usage);
    EXPECT_EQ(reduce(values, Reduction::Min, {0}, ":, :0").shape, Shape{0});
}

TEST(Reduction, NormAndAbsMaxDoNotOverflow) {
    const Block bytes = blockOf<int8_t>(DType::Int8, {2, 2}, {-128, 127, 3, -4});
    EXPECT_EQ(reduce(bytes, Reduction::AbsMax, {1}).dtype, DType::UInt8);
    EXPECT_THAT(reduce(bytes, Reduction::AbsMax, {1}).values<uint8_t>(), ElementsAre(128, 4));
    EXPECT_THAT(reduce(bytes, Reduction::Norm, {}, "1").values<double>(), ElementsAre(5));
    const Block huge = blockOf<double>(DType::Float64, {2, 2}, {3e300, -4e300, NAN, 1});
    EXPECT_THAT(reduce(huge, Reduction::Norm, {1}).values<double>(),
                ElementsAre(testing::DoubleEq(5e300), IsNan()));
    EXPECT_THAT(reduce(huge, Reduction::AbsMax, {1}).values<double>(), ElementsAre(4e300, IsNan()));
    EXPECT_THAT(reduce(huge, Reduction::Norm, {}, ":0").values<double>(), ElementsAre(0));
    EXPECT_EQ(errorOf([&] { reduce(huge, Reduction::AbsMax, {}, ":0"); }).kind(), ErrorKind::Usage);
}

TEST(ComputedArrays, CompareAChecksumThatNoChunkReachesUnlessForAPicture) {
    const Scratch scratch;
    const Block zeros = blockOf(DType::Float64, {2, 600'000}, std::vector<double>(1'200'000));
    std::string bytes = readFile(writeNpz(scratch.path("sound.npz"), {{"x", zeros}}));
    bytes.at(5000) = 1;
    TestJob job({.memory = 64 * MiB, .threads = 2});
    const ArrayPtr damaged = openSource(scratch.write("damaged.npz", bytes), job)->require("x", job);
    Array transposed = *damaged;
    std::ranges::reverse(transposed.shape);
    std::ranges::reverse(std::get<Strided>(transposed.layout).strides);

    for (const ArrayPtr& array :
         {reduced(damaged, Slice::all(zeros.shape), Reduction::Sum, {0}, job.runtime()),
          subtracted(arrayOf("zeros", zeros), damaged, Overflow::Refuse),
          reshaped(std::make_shared<const Array>(transposed), {-1})}) {
        const Box all = wholeBox(array->shape);
        Job picture(job.runtime(), Priority::OnScreen);
        EXPECT_EQ(readBox(*array, all, picture).shape, array->shape);
        EXPECT_THAT(errorOf([&] { readBox(*array, all, job); }).message(),
                    HasSubstr("checksum does not match"))
            << array->name;
    }
}

TEST(Reduction, ExportGivesASumForEachSampleOfFashionMnist) {
    const Scratch scratch;
    const CliResult result = runCli({"export", fashionMnist(), "train/images", "--reduce", "sum", "--axis",
                                     "1,2", "-o", scratch.path("sums.npy")});
    ASSERT_EQ(result.status, 0) << result.err;
    const Block sums = readWhole(scratch.path("sums.npy"));
    EXPECT_EQ(sums.values<uint64_t>()[0], 76'247U);
    EXPECT_EQ(std::reduce(sums.values<uint64_t>().begin(), sums.values<uint64_t>().end()), 3'431'114'169U);
}

} // namespace
} // namespace tg::test
