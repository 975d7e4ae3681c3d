#include "core/analysis/search/search.h"
#include "core/formats/open_source.h"
#include "tests/core/formats/twml/opened.h"
#include "tests/support/files.h"

namespace tg::test {
namespace {

using namespace thrift;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(RecordRows, EachRowOfAStackKnowsItsRecordInAFolderToo) {
    const Scratch scratch;
    scratch.write("part", numberedBlocks(20'000, 100));
    TestJob job;
    const SourcePtr source = openSource(scratch.path(), job);
    for (const std::string name : {"part/features/1", "part/features/2", "part/features/3"}) {
        const ArrayPtr array = source->require(name, job);
        const Block numbers = readWhole(*array);
        for (int64_t row = 0; row < numbers.count(); ++row)
            ASSERT_EQ(recordAt(*array, {row}, job), numbers.values<int64_t>()[row]) << name << row;
    }
}

TEST(RecordRows, EachJoinedValueKnowsItsRecord) {
    std::string bytes;
    for (int64_t number = 0; number < 20'000; ++number) {
        // Whole runs have no values at all.
        const int64_t length = number > 5000 && number < 18'000 ? 0 : number % 4;
        bytes += featureMap(8, 12, {{1, tensor(std::vector(length, number), {length})}}) + stop;
    }
    Opened file(bytes);
    const ArrayPtr array = file.source->require("values/1", file.job);
    for (int64_t row = 0; const int64_t number : file.integers("values/1"))
        ASSERT_EQ(recordAt(*array, {row++}, file.job), number);
}

TEST(RecordTotals, CoverWhatEachGroupShows) {
    Opened file(numberedBlocks(10, 4));
    const auto totalsOf = [&](const std::string& group) { return file.source->totalsOf(group, file.job); };
    EXPECT_EQ(totalsOf("records/3"), (Totals{2, 2, 16}));
    EXPECT_EQ(totalsOf("records"), (Totals{20, 20, 160}));
    EXPECT_EQ(totalsOf("features"), (Totals{3, 20, 160}));
    EXPECT_EQ(totalsOf("rows"), (Totals{2, 10, 80}));

    Opened cut(numbered(0) + numbered(1).substr(0, 20));
    EXPECT_EQ(cut.source->totalsOf("records", cut.job), (Totals{2, 2, 16, true, true}));
}

TEST(RecordOmissions, AnUnknownFieldIsToldOfAtAnyDepth) {
    const std::string unknown = field(4, 40) + real(1);
    std::string inner = tensor({1}, {1});
    inner.insert(inner.size() - 2, unknown);
    for (const std::string& fields : {unknown, featureMap(8, 12, {{9, inner}})}) {
        Opened file(numbered(0) + fields + stop);
        EXPECT_THAT(file.problems(), ElementsAre(HasSubstr("record 1 at offset 42: field 40")));
        EXPECT_THAT(file.source->require("features/1", file.job)->omission, HasSubstr("1 record"));
    }
}

} // namespace
} // namespace tg::test
