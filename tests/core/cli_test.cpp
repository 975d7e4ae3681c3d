#include "tests/support/cli.h"
#include "tests/support/files.h"

#include <gmock/gmock.h>

namespace tg::test {
namespace {

TEST(Cli, ShowsASliceOfAFileThatTheCrateWrote) {
    const CliResult result = runCli({"show", fixture("hpt/multichunk.hpt"), "grid", "--slice=-1, :3"});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.out, "[599000 599001 599002]\n");
}

} // namespace
} // namespace tg::test
