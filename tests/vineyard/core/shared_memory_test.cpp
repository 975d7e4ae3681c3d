#include "core/engine/tiles.h"
#include "tests/vineyard/core/store_test.h"

#include <fstream>

namespace tg::test {
namespace {

/// The permissions of the mapping that holds `address`.
std::string mappingOf(const void* address) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        const auto at = reinterpret_cast<uintptr_t>(address);
        if (std::stoull(line, nullptr, 16) <= at &&
            at < std::stoull(line.substr(line.find('-') + 1), nullptr, 16))
            return line.substr(line.find(' ') + 1, 4);
    }
    return "none";
}

class SharedMemory : public StoreTest {
protected:
    static bool isInUse(const Vineyardd& store) {
        return store.run("print(ask(path, type='is_in_use_request', id=blob_id)['is_in_use'])") == "True";
    }

    /// Makes 'x' as a client that then leaves, so that only we can be using its blob.
    static void putAndLeave(const Vineyardd& store) {
        store.run("visitor = connect(path); x = put(visitor, 'x', np.arange(1 << 21))\n"
                  "blob_id = int(visitor.get_meta(x)['buffer_'].id); visitor.close()");
        ASSERT_TRUE(eventually([&] { return !isInUse(store); }));
    }

    /// Streams a part of `tensor`, and runs `meanwhile` while it holds the first tile.
    Error streamError(const Array& tensor, const std::function<void(const Tile&)>& meanwhile) {
        return errorOf([&] {
            forEachTile(
                tensor, {{0, 1, 1 << 20}}, TileOrder::RowMajor, alone,
                [&](const Tile& tile) { tile.number == 0 ? meanwhile(tile) : void(); },
                Checksums::OnlyIfQuick);
        });
    }

    TestJob alone{{.threads = 1}};
};

TEST_F(SharedMemory, IsMappedReadOnlyWithoutACopyAndThenReleased) {
    putAndLeave(server());
    const ArrayPtr x = array("x");
    const void* values = nullptr;
    const Error none = streamError(*x, [&](const Tile& tile) {
        values = tile.block.data.data();
        EXPECT_EQ(mappingOf(values), "r--s");
        EXPECT_TRUE(isInUse(server()));
    });
    EXPECT_EQ(none.kind(), ErrorKind::Internal) << none.message();
    EXPECT_NE(mappingOf(values), "r--s");
    EXPECT_TRUE(eventually([] { return !isInUse(server()); }));
}

TEST_F(SharedMemory, ACancelledReadIsReleasedByTheNextRefresh) {
    putAndLeave(server());
    const SourcePtr source = open();
    EXPECT_EQ(streamError(*source->find("x", job), [&](const Tile&) { alone.cancel(); }).kind(),
              ErrorKind::Cancelled);
    source->revision(job);
    EXPECT_TRUE(eventually([] { return !isInUse(server()); }));
    EXPECT_EQ(readWhole(*source->find("x", job)).values<int64_t>().back(), (1 << 21) - 1);
}

TEST_F(SharedMemory, WhatWasReadOutlivesTheBlob) {
    putAndLeave(server());
    const Block shown = readBox(*array("x"), {{5, 1, 2}}, job);
    server().run("c.delete(x, memory_trim=True); c.put(np.full(1 << 21, -1))");
    EXPECT_THAT(std::vector(shown.values<int64_t>().begin(), shown.values<int64_t>().end()),
                testing::ElementsAre(5, 6));
}

TEST_F(SharedMemory, MemoryThatIsReusedDuringAReadFailsIt) {
    for (const char* removal : {"c.delete(x)", "ask(path, type='drop_buffer_request', id=blob_id)"}) {
        SetUp();
        putAndLeave(server());
        const Error error = streamError(*array("x"), [&](const Tile&) {
            server().run(fmt::format("{}; c.put(np.full(1 << 21, -1))", removal));
        });
        EXPECT_EQ(error.message(), "array 'x': its values have been deleted from the store") << removal;
    }
}

TEST_F(SharedMemory, AServerKilledDuringAReadFailsIt) {
    Vineyardd doomed;
    putAndLeave(doomed);
    const Error error = streamError(*openSource(doomed.ipc(), job)->find("x", job), [&](const Tile& tile) {
        doomed.kill();
        EXPECT_EQ(tile.block.values<int64_t>()[1000], 1000);
    });
    EXPECT_THAT(error.message(), HasSubstr("the server was lost during the read"));
}

TEST_F(SharedMemory, IsSpilledOnlyBetweenReadsAndComesBack) {
    const Vineyardd spilling({.spills = true});
    putAndLeave(spilling);
    const ArrayPtr x = openSource(spilling.ipc(), job)->find("x", job);
    const auto isSpilledWhenCrowded = [&] {
        return spilling.run(
                   "for _ in range(6):\n"
                   "    visitor = connect(path); visitor.put(np.full(1 << 20, -1)); visitor.close()\n"
                   "print(ask(path, type='is_spilled_request', id=blob_id)['is_spilled'])") == "True";
    };
    const Error none = streamError(*x, [&](const Tile&) { EXPECT_FALSE(isSpilledWhenCrowded()); });
    EXPECT_EQ(none.kind(), ErrorKind::Internal) << none.message();
    ASSERT_TRUE(eventually(isSpilledWhenCrowded));
    EXPECT_EQ(differenceBetween(readWhole(*x), numpy("np.arange(1 << 21)")), "");
}

} // namespace
} // namespace tg::test
