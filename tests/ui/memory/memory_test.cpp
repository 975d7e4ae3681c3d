#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/ui/driver.h"
#include "tests/ui/suites.h"

#include <QTest>

namespace tg::test {

/// What a source leaves in memory once it has gone.
class MemoryTest : public QObject {
    Q_OBJECT

    static int64_t cachedBy(Driver& user) { return user.window().jobs().runtime().cache().usedBytes(); }

private Q_SLOTS:
    void aClosedSourceLeavesNoChunks() {
        Driver user;
        user.drop({fixture("zarr/sharded")});
        user.waitUntilIdle();
        QVERIFY(cachedBy(user) > 0);
        user.press("Ctrl+W");
        user.waitUntil([&] { return cachedBy(user) == 0; }, "an empty cache");
    }

    void aReloadedFileLeavesNoOldChunks() {
        const Scratch scratch;
        Driver user;
        user.drop({scratch.write("a.csv", "x,y\n" + repeated("1,2\n", 5000))});
        user.waitUntilIdle();
        const int64_t once = cachedBy(user);
        QVERIFY(once > 0);
        for (int time = 0; time < 5; ++time) {
            user.press("F5");
            user.waitUntilIdle();
        }
        user.waitUntil([&] { return cachedBy(user) < 2 * once; }, "the chunks of one version");
    }

    void closingOneSourceLeavesTheChunksOfAnother() {
        const Scratch scratch;
        Driver user;
        user.drop({fixture("zarr/sharded")});
        user.waitUntilIdle();
        const int64_t first = cachedBy(user);
        user.drop({scratch.write("a.csv", "x,y\n" + repeated("1,2\n", 50'000))});
        user.waitUntilIdle();
        const int64_t both = cachedBy(user);
        user.press("Ctrl+W");
        user.waitUntil([&] { return cachedBy(user) < both; }, "a smaller cache");
        QVERIFY(cachedBy(user) >= first);
    }
};

const bool hasMemoryTest = addSuite<MemoryTest>();

} // namespace tg::test

#include "memory_test.moc"
