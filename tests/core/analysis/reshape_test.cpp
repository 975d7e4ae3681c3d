#include "core/analysis/derive/reshape.h"

#include "core/engine/sparse_reader.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

namespace tg::test {
namespace {

TEST(Reshape, KeepsRowMajorOrderUnderEveryLayout) {
    Random random(5);
    const Shape shape{7, 300, 260};
    for (const DType dtype : {DType::Int16, DType::String}) {
        Block values = randomBlock(dtype, dtype == DType::String ? Shape{7, 30, 26} : shape, random);
        const Array chunked =
            chunkedArray(values, {AxisCuts::every(3, 7), AxisCuts::every(17, values.shape[1]),
                                  AxisCuts::every(100, values.shape[2])});
        const std::array arrays{arrayOf("data", values), std::make_shared<const Array>(chunked)};
        for (const Shape& lengths : {Shape{-1}, Shape{13, -1, 5}, Shape{1, 2, -1}}) {
            values.shape = shapeOfCount(lengths, values.count());
            for (const ArrayPtr& array : arrays)
                EXPECT_EQ(misreadOf(*reshaped(array, lengths), values, 2), "") << formatShape(lengths);
        }
    }
}

TEST(Reshape, LeavesASparseArraySparse) {
    const SparseEntries entries{blockOf<int64_t>(DType::Int64, {2, 2}, {0, 2, 1, 1}),
                                blockOf<float>(DType::Float32, {2}, {5, 6})};
    const ArrayPtr result = reshaped(
        std::make_shared<const Array>(Array{"x", DType::Float32, {2, 3}, sparseLayout(entries)}), {3, 2});
    EXPECT_NE(result->sparse(), nullptr);
    EXPECT_EQ(misreadOf(*result, blockOf<float>(DType::Float32, {3, 2}, {0, 0, 5, 0, 6, 0})), "");
}

TEST(Reshape, SaysWhyAShapeDoesNotFit) {
    const auto errorIn = [](const char* text) {
        return errorOf([&] { shapeOfCount(parseLengths(text), 12); });
    };
    EXPECT_EQ(shapeOfCount(parseLengths(" (-1, 2x3) "), 12), (Shape{2, 2, 3}));
    EXPECT_THAT(errorIn("5, -1"), isError(ErrorKind::Usage, "12 values cannot take the shape (5, -1)"));
    EXPECT_THAT(errorIn("0, -1"), isError(ErrorKind::Usage, "cannot take"));
    EXPECT_THAT(errorIn("-1, -1"), isError(ErrorKind::Usage, "only one"));
    EXPECT_THAT(errorIn("3, four"), isError(ErrorKind::Usage, "'four' is not a length"));
    EXPECT_THAT(errorIn("4294967296, 4294967296"), isError(ErrorKind::OverLimit));
}

TEST(Reshape, ReadsFortranOrderAsNumPyDoesOnTheCommandLine) {
    const Scratch scratch;
    const std::string path = scratch.write(
        "f.npy", npyFile("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}", "\1\4\2\5\3\6"));
    EXPECT_EQ(runCli({"show", path, "--reshape=-1,2", "--slice=1"}).out, "[3 4]\n");
}

} // namespace
} // namespace tg::test
