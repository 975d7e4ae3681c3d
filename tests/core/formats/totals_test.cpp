#include "core/formats/open_source.h"
#include "core/source/listed_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"

namespace tg::test {
namespace {

TEST(GroupTotals, SayWhatTheyLeaveOut) {
    const Array numbers{.name = "plain/x", .dtype = DType::Int16, .shape = {3}, .layout = Chunked{}};
    const Array strings{.name = "text/x", .dtype = DType::String, .shape = {4}, .layout = Chunked{}};
    const Array lost{.name = "lost/x", .layout = Unreadable{Error(ErrorKind::Damaged, "lost")}};
    const SourcePtr source = listedSource({.arrays = {numbers, strings, lost}});
    TestJob job;
    EXPECT_EQ(source->totalsOf("plain", job), (Totals{1, 3, 6}));
    EXPECT_EQ(source->totalsOf("text", job), (Totals{1, 4, 0, false, true}));
    EXPECT_EQ(source->totalsOf("", job), (Totals{3, 7, 6, true, true}));
}

TEST(GroupTotals, InHdf5CountWhatALinkShowsInItsGroup) {
    TestJob job;
    const SourcePtr source = openSource(fixture("hdf5/aliased.h5"), job);
    for (const char* group : {"", "data", "view"})
        EXPECT_EQ(source->totalsOf(group, job), (Totals{1, 3, 6})) << group;
}

} // namespace
} // namespace tg::test
