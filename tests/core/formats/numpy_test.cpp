#include "core/engine/slicer.h"
#include "core/export/array_text.h"
#include "core/formats/open_source.h"
#include "core/formats/scipy/layouts.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

namespace tg::test {
namespace {

using enum ErrorKind;
using namespace std::string_literals;
using testing::ElementsAre;

class NumPy : public testing::Test {
protected:
    SourcePtr open(const std::string& descr, std::string_view data) {
        const std::string dict = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': (1,)}}", descr);
        return openSource(m_scratch.write(std::to_string(++m_files), npyFile(dict, data)), m_job);
    }
    static std::vector<std::string> cellsOf(const Array& array) {
        const Block block = readWhole(array);
        std::vector<std::string> cells;
        for (int64_t i = 0; i < block.count(); ++i)
            cells.push_back(block.textAt(i));
        return cells;
    }

    Scratch m_scratch;
    TestJob m_job;
    int m_files = 0;
};

TEST_F(NumPy, RecordsAreFoundAsATableUnderTheirOwnName) {
    const SourcePtr source =
        open("[('n', '>i2'), ('', '|V1'), ('long', '<f16'), ('in', [('s', 'S2', (2,))])]",
             "\1\2." + std::string(16, 0) + "abc\0"s);
    EXPECT_THAT(cellsOf(*source->require("data", m_job)), ElementsAre("258", "<<f16>", "['ab' 'c']"));
    EXPECT_THAT(cellsOf(*source->require("data/in", m_job)), ElementsAre("['ab' 'c']"));
}

TEST_F(NumPy, AFolderPassesOnTablesAndSaysWhereArraysLie) {
    m_scratch.write("sub/a.npz", readFile(fixture("npz/records.npz")));
    const ArrayPtr table = openSource(m_scratch.path(), m_job)->require("sub/a.npz/log", m_job);
    EXPECT_EQ(table->shape, (Shape{4, 6}));
    const Array& field = *table->table()->columns.at(1).values;
    EXPECT_EQ(field.name, "sub/a.npz/log/path/x");
    EXPECT_TRUE(field.origin.recipe);
    EXPECT_THAT(field.origin.files, ElementsAre("sub/a.npz", "log.npy"));
    EXPECT_EQ(field.origin.key, "/path/x");
}

TEST_F(NumPy, RecordsThatCannotBeReadSayWhy) {
    const auto errorIn = [&](const std::string& descr, std::string_view data) {
        return errorOf([&] { readWhole(*open(descr, data)->require("data", m_job)); });
    };
    EXPECT_THAT(errorIn("[('a', 'u1'), ('b', '|O')]", "pickle"),
                isError(Unsupported, "field 'b': it holds pickled"));
    EXPECT_THAT(errorIn("[('a', 'u1'), ('b', '<i4')]", "abcd"), isError(Truncated, "5 bytes"));
    EXPECT_THAT(errorIn("[('a',)]", ""), isError(Damaged, "field"));
    EXPECT_THAT(errorIn("[('a', 'u1', (-1,))]", ""), isError(Damaged, "negative"));
    EXPECT_THAT(errorIn("[]", ""), isError(Unsupported, "no fields"));
    EXPECT_THAT(errorIn("'|V2'", "ab"), isError(Unsupported, "'|V2'"));
    EXPECT_THAT(errorIn("'<M8[9s]'", std::string(8, 'z')), isError(Unsupported, "beyond the range"));
}

TEST_F(NumPy, TimesAreQuotedInLists) {
    const ArrayPtr days = open("'>m8[D]'", std::string(8, '\xff'))->onlyArray(m_job);
    EXPECT_EQ(abbreviatedText(*days, Slice::all(days->shape), m_job), "['-1 days']");
    EXPECT_EQ(abbreviatedText(*days, parseSlice("0", days->shape), m_job), "-1 days");
}

Array integers(const std::string& name, const std::vector<int64_t>& values) {
    Block block = Block::allocate(DType::Int64, {std::ssize(values)});
    std::ranges::copy(values, block.writable<int64_t>().begin());
    return *arrayOf(name, block);
}

TEST(SciPy, DamagedIndicesAreNamed) {
    const auto errorIn = [](const std::vector<int64_t>& indices, const std::vector<int64_t>& indptr) {
        return errorOf([&] {
            const Sparse layout =
                scipy::compressedLayout({2, 3}, scipy::Compressed::Rows, integers("data", {5, 6}),
                                        integers("indices", indices), integers("indptr", indptr));
            readWhole({.dtype = DType::Int64, .shape = {2, 3}, .layout = layout});
        });
    };
    EXPECT_THAT(errorIn({0, 3}, {0, 1, 2}), isError(Damaged, "'indices' holds 3"));
    EXPECT_THAT(errorIn({0, -1}, {0, 1, 2}), isError(Damaged, "'indices' holds -1"));
    EXPECT_THAT(errorIn({0, 1}, {0, 1, 3}), isError(Damaged, "'indptr' holds 3"));
    EXPECT_THAT(errorIn({0, 1}, {0, 2, 1}), isError(Damaged, "does not rise"));
    EXPECT_THAT(errorIn({0, 1}, {1, 1, 2}), isError(Damaged, "from 0"));
    EXPECT_THAT(errorIn({0, 1}, {0, 2}), isError(Damaged, "'indptr' has the shape (2,)"));
    EXPECT_THAT(errorIn({0}, {0, 1, 1}), isError(Damaged, "'data' has the shape (2,)"));
}

TEST(SciPy, RepeatsAddUpHoweverManyEntriesLieBetween) {
    constexpr int64_t count = 300'000;
    constexpr int64_t rows = 7;
    for (const bool isSorted : {true, false}) {
        std::vector<int64_t> row(count);
        std::vector<int64_t> column(count);
        std::vector<int64_t> sums(rows * 5);
        for (int64_t i = 0; i < count; ++i) {
            row[i] = isSorted ? i * rows / count : i % rows;
            column[i] = i % 5;
            ++sums[row[i] * 5 + column[i]];
        }
        const Array ones = integers("data", std::vector<int64_t>(count, 1));
        const Sparse layout =
            scipy::coordinateLayout({rows, 5}, ones, {integers("row", row), integers("col", column)});
        TestJob job({.memory = MiB});
        const Block read =
            readBox({.dtype = DType::Int64, .shape = {rows, 5}, .layout = layout}, wholeBox({rows, 5}), job);
        EXPECT_TRUE(std::ranges::equal(read.values<int64_t>(), sums)) << isSorted;
    }
}

} // namespace
} // namespace tg::test
