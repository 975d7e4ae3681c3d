#include "core/engine/tiles.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

#include <latch>
#include <thread>

namespace tg::test {
namespace {

using enum ErrorKind;

const CacheOwner owner;

Block fetchChunk(
    Job& job, int64_t number, int64_t bytes, const std::function<void()>& onDecode = [] {}) {
    return job.runtime().cache().get({owner, number}, bytes, job, [&] {
        onDecode();
        return Block::allocate(DType::UInt8, {bytes});
    });
}

TEST(ChunkCache, DropsTheLeastRecentlyUsedToKeepItsBudget) {
    TestJob job({.memory = 4 * MiB, .threads = 1});
    const ChunkCache& cache = job.runtime().cache();
    for (const int64_t number : {0, 1, 2, 0, 3}) {
        fetchChunk(job, number, 1000 * KiB);
        EXPECT_LE(cache.usedBytes(), 3 * MiB);
    }
    EXPECT_TRUE(cache.contains({owner, 0}));
    EXPECT_FALSE(cache.contains({owner, 1}));
    EXPECT_TRUE(cache.contains({owner, 2}));
    EXPECT_FALSE(cache.contains({CacheOwner(), 0}));
}

TEST(ChunkCache, DropsOnlyTheChunksOfOwnersThatHaveGone) {
    TestJob job;
    ChunkCache& cache = job.runtime().cache();
    fetchChunk(job, 0, KiB);
    const int64_t before = cache.usedBytes();
    std::optional<CacheOwner> copy;
    {
        const CacheOwner passing;
        cache.get({passing, 0}, KiB, job, [] { return Block::allocate(DType::UInt8, {KiB}); });
        copy = passing;
    }
    cache.dropOrphans();
    EXPECT_EQ(cache.usedBytes(), 2 * before);
    copy.reset();
    cache.dropOrphans();
    EXPECT_EQ(cache.usedBytes(), before);
    EXPECT_TRUE(cache.contains({owner, 0}));
}

TEST(ChunkCache, DecodesOnceForAllWhoAskAndForgetsAFailure) {
    TestJob job({.threads = 4});
    EXPECT_THAT(errorOf([&] { fetchChunk(job, 0, 8, [] { fail(Io, "gone"); }); }), isError(Io, "gone"));
    std::atomic<int> decodes = 0;
    job.forEach(400, [&](int64_t task) { fetchChunk(job, task / 8, 8, [&] { ++decodes; }); });
    EXPECT_EQ(decodes, 50);
}

TEST(ChunkCache, RunsChunksBeyondTheBudgetAlone) {
    TestJob job(tinyResources);
    std::atomic<int> running = 0;
    job.forEach(200, [&](int64_t task) {
        fetchChunk(job, task, KiB, [&] {
            EXPECT_EQ(++running, 1);
            std::this_thread::yield();
            --running;
        });
    });
    EXPECT_LT(job.runtime().cache().usedBytes(), 2 * KiB);
}

TEST(ChunkCache, LetsADecodeSpreadItsOwnReadsOverThreads) {
    TestJob job(tinyResources);
    std::atomic<int> decodes = 0;
    std::latch onTwoThreads(2);
    fetchChunk(job, 9, KiB, [&] {
        job.forEach(2, [&](int64_t task) {
            onTwoThreads.arrive_and_wait();
            fetchChunk(job, task, KiB, [&] { ++decodes; });
        });
    });
    EXPECT_EQ(decodes, 2);
}

TEST(ChunkCache, LetsADecodeUseAChunkForWhichAnotherAwaitsMemory) {
    TestJob job(tinyResources);
    for (int64_t round = 0; round < 20; ++round) {
        std::jthread other;
        fetchChunk(job, 2 * round, KiB, [&] {
            other = std::jthread([&] { fetchChunk(job, 2 * round + 1, KiB); });
            std::this_thread::sleep_for(std::chrono::milliseconds(1)); // Only makes the meeting likely.
            EXPECT_EQ(fetchChunk(job, 2 * round + 1, KiB).count(), KiB);
        });
    }
}

TEST(Jobs, RunEveryTaskOnceAndPassATurnstileInOrder) {
    TestJob job({.threads = 4});
    Turnstile turnstile;
    std::vector<int64_t> order;
    std::atomic<int> inner = 0;
    job.forEach(300, [&](int64_t number) {
        job.forEach(3, [&](int64_t) { ++inner; });
        turnstile.pass(number, job, [&] { order.push_back(number); });
    });
    EXPECT_EQ(inner, 900);
    EXPECT_EQ(order.size(), 300U);
    EXPECT_TRUE(std::ranges::is_sorted(order));
}

TEST(Jobs, ReportTheFailureAndNotTheWaitsThatItEnded) {
    TestJob job({.threads = 4});
    Turnstile turnstile;
    std::atomic<int> started = 0;
    const auto task = [&](int64_t number) {
        ++started;
        turnstile.pass(number, job, [&] {
            if (number == 5)
                fail(Damaged, "the fifth");
        });
    };
    EXPECT_THAT(errorOf([&] { job.forEach(1000, task); }), isError(Damaged, "the fifth"));
    EXPECT_LE(started, 9);
    EXPECT_NO_THROW(job.checkCancelled());
}

class Streaming : public testing::Test {
protected:
    Random m_random{1};
    Array m_array = packedArray(DType::UInt8, {2 * MiB},
                                memorySource(randomBlock(DType::UInt8, {2 * MiB}, m_random).data));
};

TEST_F(Streaming, StopsSoonAfterCancellation) {
    TestJob job(tinyResources);
    std::atomic<int> tiles = 0;
    const auto cancel = [&](const Tile&) {
        job.cancel();
        ++tiles;
    };
    EXPECT_THAT(errorOf([&] { forEachTile(m_array, wholeBox(m_array.shape), TileOrder::Any, job, cancel); }),
                isError(Cancelled));
    EXPECT_LE(tiles, tinyResources.threads);
    EXPECT_LT(job.progress(), 0.1);
}

TEST_F(Streaming, AdvancesProgressToExactlyOne) {
    TestJob job({.memory = 1, .threads = 1});
    EXPECT_LT(job.progress(), 0);
    int64_t seen = 0;
    forEachTile(m_array, wholeBox(m_array.shape), TileOrder::RowMajor, job, [&](const Tile& tile) {
        EXPECT_EQ(job.progress(), static_cast<double>(seen) / (2.0 * MiB));
        seen += tile.block.count();
    });
    EXPECT_EQ(job.progress(), 1);
}

} // namespace
} // namespace tg::test
