#include "core/analysis/statistics/statistics.h"
#include "core/engine/slicer.h"
#include "core/export/export.h"
#include "tests/vineyard/core/store_test.h"

#include <future>

namespace tg::test {
namespace {

using GlobalTensor = EitherWayTest;
RUN_EITHER_WAY(GlobalTensor);

TEST_P(GlobalTensor, IsOneArrayOverAnUnevenGrid) {
    server().run("values = np.arange(7 * 5 * 4, dtype='f4').reshape(7, 5, 4)\n"
                 "put_grid([c], 'g', values, [[1, 1, 5], [3], [1]])");
    EXPECT_THAT(namesIn(*open()), testing::ElementsAre("g"));
    EXPECT_EQ(array("g")->storage.chunks, "3 × 2 × 2 partitions");
    EXPECT_EQ(misreadOf(*array("g"), numpy("values")), "");
}

TEST_P(GlobalTensor, StacksPartitionsThatHaveNoIndex) {
    server().run(R"(
values = np.arange(36).reshape(12, 3)
put_global(c, 'rows', [c.put(values[i:i + 1]) for i in range(12)])
put_global(c, 'columns', [c.put(values[:, i:i + 1]) for i in range(3)], partition_shape=(1, 3))
put_global(c, 'words', [c.put(np.array(part)) for part in (['a', 'b'], ['c'])], shape=(3,)))");
    EXPECT_EQ(misreadOf(*array("rows"), numpy("values")), "");
    EXPECT_EQ(misreadOf(*array("columns"), numpy("values")), "");
    EXPECT_EQ(misreadOf(*array("words"), numpy("['a', 'b', 'c']")), "");
}

TEST_F(StoreTest, PartitionsThatDoNotFitAreRefused) {
    server().run(R"(
def part(index, shape=(2, 2), dtype='f4'):
    return c.put(np.zeros(shape, dtype), partition_index=index)
put_global(c, 'hole', [part((0, 0)), part((1, 1))])
put_global(c, 'twins', [part((0, 0)), part((0, 0))])
put_global(c, 'ragged', [part((0, 0)), part((1, 0), (2, 3))])
put_global(c, 'mixed', [part((0, 0)), part((1, 0), dtype='i4')])
put_global(c, 'misstated', [part((0, 0))], shape=(4, 2))
put_global(c, 'unplaced', [part(()) for _ in range(4)], partition_shape=(2, 2))
put_global(c, 'pickled', [c.put(np.array([{}]))]))");
    const TextPairs faults{{"hole", "none has the index [0, 1]"},
                           {"twins", "two have the index [0, 0]"},
                           {"ragged", "neighbours have 2 along axis 1"},
                           {"mixed", "another int32"},
                           {"misstated", "metadata says (4, 2)"},
                           {"unplaced", "have no partition_index_"},
                           {"pickled", "never loaded"}};
    for (const auto& [name, message] : faults)
        EXPECT_THAT(readError(*array(name)).message(), HasSubstr(message));
}

/// Two instances and etcd. Partition n of the 4 × 4 in 'g', each of 512 KiB, is on instance n % 2.
class Cluster : public testing::Test {
protected:
    void SetUp() override {
        REQUIRE_PORTS();
        etcd.emplace();
        first.emplace(ServerOptions{.rpc = true, .etcd = &*etcd});
        second.emplace(ServerOptions{.rpc = true, .etcd = &*etcd});
        second->run("other = c");
        first->run("values = np.arange(1 << 20).reshape(1024, 1024)\n"
                   "put_grid([c, other], 'g', values, [[256, 512, 768]] * 2)");
    }

    /// How many partitions' worth of bytes cross the network while `text` is streamed.
    static int64_t partitionsMovedFor(const std::string& location, const char* text,
                                      int64_t memory = 512 * MiB) {
        TestJob fresh({.memory = memory, .threads = 2});
        const ArrayPtr g = openSource(location, fresh)->require("g", fresh);
        const int64_t before = loopbackBytes();
        computeStatistics(*g, parseSlice(text, g->shape).box, fresh);
        return (loopbackBytes() - before) / (512 * KiB);
    }

    std::optional<Etcd> etcd;
    std::optional<Vineyardd> first;
    std::optional<Vineyardd> second;
    TestJob job;
};

TEST_F(Cluster, ReadsOnlyThePartitionsThatASliceTouchesEachFromItsInstance) {
    for (const std::string& location : {first->ipc(), second->rpc()}) {
        const ArrayPtr g = openSource(location, job)->require("g", job);
        EXPECT_EQ(fieldOf(g->header, "instances"), "0, 1");
        EXPECT_EQ(misreadOf(*g, numpy("values"), 2), "") << location;
    }
    EXPECT_EQ(partitionsMovedFor(first->rpc(), "256:512, 256:512"), 1);
    EXPECT_EQ(partitionsMovedFor(first->rpc(), "3"), 4);
    EXPECT_EQ(partitionsMovedFor(first->ipc(), "3"), 2);
    EXPECT_EQ(partitionsMovedFor(first->rpc(), "...", 1 * MiB), 16);

    const Block values = numpy("np.arange(5)");
    exportArrays({.items = {{"a/b~c", arrayOf("x", values), Slice::all(values.shape)}}}, second->rpc(), job);
    EXPECT_EQ(differenceBetween(readWhole(first->ipc(), "a/b~c"), values), "");
}

TEST_F(Cluster, AnInstanceThatIsDownHoldsUpOnlyItsOwnPartitions) {
    const ArrayPtr g = openSource(first->rpc(), job)->require("g", job);
    const Box frozenThenLive = parseSlice("0, 256:768", g->shape).box;
    second->freeze();
    auto reading = std::async(std::launch::async,
                              [&] { return errorOf([&] { computeStatistics(*g, frozenThenLive, job); }); });
    EXPECT_TRUE(eventually([&] { return job.runtime().cache().usedBytes() >= 512 * KiB; }))
        << "not in parallel";
    second->kill();
    EXPECT_THAT(reading.get().message(), HasSubstr("chunk [0, 1]: instance 1 at " + second->rpc()));

    EXPECT_EQ(readBox(*g, boxAt({1, 2}), job).textAt(0), "1026");
    EXPECT_THAT(readError(*g).message(),
                HasSubstr("instance 1 at " + second->rpc() + ": no Vineyard server"));
}

} // namespace
} // namespace tg::test
