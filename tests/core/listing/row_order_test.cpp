#include "core/engine/cells.h"
#include "core/formats/support/table_listing.h"
#include "core/samples/listing/row_order.h"
#include "core/work/runtime.h"
#include "tests/support/made.h"

#include <gmock/gmock.h>

namespace tg::test {
namespace {

using testing::ElementsAre;

TEST(RowOrder, HoldsAListOnlyWhereItSaysSomething) {
    EXPECT_FALSE(RowOrder({0, 1, 2}, 3).listed());
    const RowOrder turned({2, 0, 1}, 3);
    EXPECT_FALSE(turned.subset());
    EXPECT_EQ(turned.positionOf(1), 2);
    EXPECT_THAT(turned.indicesAt(1, 2), ElementsAre(0, 1));
    EXPECT_THAT(RowOrder({2, 0}, 3).subset()->list(), ElementsAre(0, 2));
    EXPECT_EQ(RowOrder({2, 0}, 3).positionOf(1), std::nullopt);
    // As many as the table has, but not each of them.
    EXPECT_THAT(RowOrder({2, 0, 2}, 3).subset()->list(), ElementsAre(0, 2, 2));
    EXPECT_TRUE(RowOrder({}, 3).listed()->list().empty());
}

TEST(RowOrder, ScatteredRowsAreReadAlone) {
    constexpr int64_t rows = 2'000'000;
    Block values = Block::allocate(DType::Int64, {rows});
    std::ranges::copy(allSamples(rows), values.writable<int64_t>().begin());
    const auto bytes = std::make_shared<CountingSource>(values.data);
    const Array table =
        tableOfColumns("table", rows, std::vector(3, packedArray(DType::Int64, {rows}, bytes)), 0);
    Runtime runtime;
    Job job(runtime);
    const SampleList wanted{rows - 1, 8, 7, 1'000'000, 8};

    std::vector<std::string> texts;
    for (const CellPreview& cell : previewRows(table, wanted, {1, 1, 2}, job))
        texts.push_back(cell.text);
    EXPECT_THAT(texts, ElementsAre("1999999", "1999999", "8", "8", "7", "7", "1000000", "1000000", "8", "8"));
    EXPECT_EQ(bytes->bytesRead, 10 * 8);

    const ArrayPtr part = partOfTable(table, SharedSamples(wanted), Range::only(2), runtime);
    const Cells cells(*part, wholeBox(part->shape), job);
    EXPECT_EQ(cells.shape(), (Shape{5, 1}));
    EXPECT_EQ(cells.textAt(0) + " " + cells.textAt(3), "1999999 1000000");
}

} // namespace
} // namespace tg::test
