#include "core/analysis/statistics/statistics.h"
#include "core/engine/slicer.h"
#include "tests/support/cli.h"
#include "tests/vineyard/core/store_test.h"

#include <QDir>

#include <future>

namespace tg::test {
namespace {

class Fetching : public StoreTest {
protected:
    void SetUp() override {
        REQUIRE_PORTS();
        StoreTest::SetUp();
    }
    std::string locationOf(const Vineyardd& store) const override { return store.rpc(); }

    /// Reads a tensor of 48 MiB, of which no more than 12 come until Python sets `go_on`.
    std::future<Error> stalledRead(const Vineyardd& store) {
        store.run("x = put(c, 'x', np.zeros(48 << 20, 'u1'))");
        const std::string slow =
            python(fmt::format("slow, go_on = relay('{}', 12 << 20); print(slow)", store.rpc()));
        const ArrayPtr x = openSource(slow, job)->find("x", job);
        auto reading = std::async(std::launch::async,
                                  [x, this] { return errorOf([&] { readBox(*x, boxAt({0}), job); }); });
        EXPECT_TRUE(eventually([&] { return job.progress() > 0.22; }));
        return reading;
    }
};

TEST_F(Fetching, ABlobComesOnceAndOnlyWhenItIsRead) {
    server().run("put(c, 'x', np.arange(1 << 20))");
    const int64_t before = loopbackBytes();
    const ArrayPtr x = array("x");
    EXPECT_EQ(x->readWarning, "");
    EXPECT_LT(loopbackBytes() - before, 64 * KiB);
    EXPECT_EQ(readBox(*x, boxAt({7}), job).textAt(0), "7");
    EXPECT_EQ(computeStatistics(*x, wholeBox(x->shape), job).max, (1 << 20) - 1);
    EXPECT_EQ((loopbackBytes() - before) / MiB, 8);
}

TEST_F(Fetching, ABlobOverTheBudgetIsAnnouncedAndSpooled) {
    server().run("put(c, 'x', np.arange(1 << 20))");
    TestJob small({.memory = 4 * MiB, .threads = 2});
    const ArrayPtr x = openSource(location(), small)->find("x", small);
    EXPECT_THAT(x->readWarning, testing::AllOf(HasSubstr("fetches all 8"), HasSubstr("on disk")));

    const int64_t before = loopbackBytes();
    EXPECT_EQ(computeStatistics(*x, wholeBox(x->shape), small).max, (1 << 20) - 1);
    EXPECT_EQ(readBox(*x, boxAt({7}), small).textAt(0), "7");
    EXPECT_EQ((loopbackBytes() - before) / MiB, 8);
    EXPECT_EQ(small.runtime().cache().usedBytes(), 0);
}

TEST_F(Fetching, TheSpoolGoesWhereTmpdirSaysAndLeavesNothing) {
    server().run("put(c, 'x', np.arange(1 << 20))");
    const Scratch scratch;
    const std::vector<std::string> show{"show", location(), "--slice=7", "--memory=4MiB"};
    EXPECT_EQ(runCli(show, {"TMPDIR=" + scratch.path()}).out, "7\n");
    EXPECT_TRUE(QDir(QString::fromStdString(scratch.path())).isEmpty());
    EXPECT_THAT(runCli(show, {"TMPDIR=" + scratch.path("none")}).err,
                HasSubstr("set TMPDIR to another folder"));
}

TEST_F(Fetching, ShowsProgressAndCanBeCancelled) {
    std::future<Error> reading = stalledRead(server());
    EXPECT_LE(job.progress(), 0.25);
    job.cancel();
    EXPECT_EQ(reading.get().kind(), ErrorKind::Cancelled);
    python("go_on.set()");
}

TEST_F(Fetching, FailsIfTheBlobIsDroppedOnTheWay) {
    std::future<Error> reading = stalledRead(server());
    server().run("ask(path, type='drop_buffer_request', id=int(c.get_meta(x)['buffer_'].id)); go_on.set()");
    EXPECT_THAT(reading.get().message(), HasSubstr("deleted from the store"));
}

TEST_F(Fetching, FailsIfTheServerIsKilledOnTheWay) {
    Vineyardd doomed({.rpc = true});
    std::future<Error> reading = stalledRead(doomed);
    doomed.kill();
    python("go_on.set()");
    EXPECT_THAT(reading.get().message(), HasSubstr("the connection to the server was lost"));
}

} // namespace
} // namespace tg::test
