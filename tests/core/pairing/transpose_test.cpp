#include "core/analysis/derive/transpose.h"
#include "core/engine/missing_values.h"
#include "core/engine/stacking.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

namespace tg::test {
namespace {

/// (5, 1, 7, 3) as (3, 5, 1, 1, 7).
const AxisOrder mixedOrder{3, 0, std::nullopt, std::nullopt, 2};

void expectMixed(const Block& result, const Block& original) {
    ASSERT_EQ(result.shape, (Shape{3, 5, 1, 1, 7}));
    for (int64_t position = 0; position < result.count(); ++position) {
        const Index at = unravel(position, result.shape);
        ASSERT_EQ(itemAt(result, position), itemAt(original, at[1] * 21 + at[4] * 3 + at[0]));
    }
}

TEST(Transpose, ReadsEveryLayoutInTheNewOrder) {
    Random random(3);
    const std::vector grid{AxisCuts::every(2, 5), AxisCuts::every(1, 1), AxisCuts::every(3, 7),
                           AxisCuts::every(2, 3)};
    for (const DType dtype : {DType::UInt8, DType::Float32, DType::Complex128, DType::String}) {
        const Block values = randomBlock(dtype, {5, 1, 7, 3}, random);
        const Block expected = transposed(values, mixedOrder);
        expectMixed(expected, values);
        Array nested = chunkedArray(values, grid);
        std::get<Chunked>(nested.layout).chunkAt = [&](const Index& at, Job&) -> Chunk {
            return arrayOf("part", valuesIn(values, chunkBox(grid, at)));
        };
        std::vector layouts{chunkedArray(values, grid), nested};
        if (dtype != DType::String)
            layouts.push_back(packedArray(dtype, values.shape, memorySource(values.data)));
        for (const Array& array : layouts)
            EXPECT_EQ(misreadOf(*transposed(std::make_shared<Array>(array), mixedOrder), expected), "");
    }
}

TEST(Transpose, TurnsAStackOfChunkedSteps) {
    const auto step =
        std::make_shared<const Array>(chunkedArray(blockOf<float>(DType::Float32, {2, 3}, {1, 2, 3, 4, 5, 6}),
                                                   {AxisCuts::every(2, 2), AxisCuts::every(2, 3)}));
    EXPECT_EQ(misreadOf(*transposed(std::make_shared<Array>(stacked({step, step})), {0, 2, 1}),
                        blockOf<float>(DType::Float32, {2, 3, 2}, {1, 4, 2, 5, 3, 6, 1, 4, 2, 5, 3, 6})),
              "");
}

TEST(Transpose, MovesSparseEntriesMissingValuesAndAxes) {
    const SparseEntries entries{blockOf<int64_t>(DType::Int64, {2, 2}, {0, 2, 1, 0}),
                                blockOf<float>(DType::Float32, {2}, {5, 7})};
    Array array{.dtype = DType::Float32, .shape = {2, 3}};
    array.layout = Sparse{2, [&](const Box&, Job&, const auto& visit) { visit(entries); }};
    EXPECT_EQ(misreadOf(*transposed(std::make_shared<Array>(array), {1, 0}),
                        blockOf<float>(DType::Float32, {3, 2}, {0, 7, 0, 0, 5, 0})),
              "");

    array.axes = {Axis{.name = "lat"}, Axis{.name = "lon"}};
    array.validity = arrayOf("", blockOf<uint8_t>(DType::Bool, {2, 3}, {1, 0, 1, 1, 1, 1}));
    const ArrayPtr turned = transposed(std::make_shared<Array>(array), {1, 0});
    TestJob job;
    EXPECT_EQ(turned->axes[0].name, "lon");
    EXPECT_EQ(readWithValidity(*turned, wholeBox(turned->shape), job).validity.text(),
              std::string_view("\1\1\0\1\1\1", 6));
}

} // namespace
} // namespace tg::test
