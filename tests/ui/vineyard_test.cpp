#include "tests/ui/driver.h"
#include "tests/ui/suites.h"
#include "tests/vineyard/support/servers.h"

#include <QComboBox>
#include <QPushButton>
#include <QTest>

namespace tg::test {
namespace {

QString qt(const std::string& text) {
    return QString::fromStdString(text);
}

void connectTo(Driver& user, const std::string& address) {
    user.trigger("connectToVineyard");
    auto& box = user.widget<QComboBox>("address");
    box.setCurrentText(qt(address));
    QTest::keyClick(&box, Qt::Key_Return);
    user.window().activateWindow();
    user.waitUntil([&] { return user.window().isActiveWindow(); }, "the dialog to close");
    user.waitUntilDrawn();
}

void waitForError(Driver& user, const std::string& text) {
    user.waitUntil(
        [&] { return user.window().error() && user.window().error()->message().find(text) != text.npos; },
        "the error: " + text);
}

/// Once the window shows the store's present `name`, the readout for its cell [1, 2].
QString readoutOf(Driver& user, const Vineyardd& store, const std::string& name) {
    const std::string id = store.run("print('o%016x' % int(c.get_name('" + name + "')))");
    const ui::ArrayRef& shown = user.window().shown();
    user.waitUntil([&] { return shown.array && shown.array->header.find("id") == AttributeValue(id); },
                   "the object " + id);
    user.waitUntilIdle();
    user.hover(0, 0);
    user.hover(1, 2);
    return user.label("readout");
}

} // namespace

class VineyardTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void offersTheEnvironmentAndAddressesThatWorked() {
        const Vineyardd store;
        const Scratch scratch;
        Driver user;
        connectTo(user, scratch.path("none.sock"));
        waitForError(user, "no Vineyard server is listening there");
        connectTo(user, store.socket());
        QVERIFY(!user.window().error());

        qputenv("VINEYARD_IPC_SOCKET", scratch.path("named.sock").c_str());
        qunsetenv("VINEYARD_RPC_ENDPOINT");
        user.trigger("connectToVineyard");
        qunsetenv("VINEYARD_IPC_SOCKET");
        const auto& box = user.widget<QComboBox>("address");
        QCOMPARE(box.count(), 2);
        QCOMPARE(box.currentText(), qt("vineyard://" + scratch.path("named.sock")));
        QCOMPARE(box.itemText(1), qt(store.ipc()));
    }

    void followsANameAndOutlivesItsObjectAndItsServer() {
        Vineyardd store;
        const std::string putStep = "x = put(c, 'x', np.arange(200).reshape(2, 10, 10) + 1000 * step)";
        store.run("step = 1;" + putStep);
        Driver user;
        connectTo(user, store.ipc());
        user.type("slice", "1");
        QCOMPARE(readoutOf(user, store, "x"), "[1, 1, 2] = 1112");

        store.run("step = 2;" + putStep + "; put(c, 'later', np.arange(3))");
        QCOMPARE(readoutOf(user, store, "x"), "[1, 1, 2] = 2112");
        user.waitUntil([&] { return user.treeRows().join(u'\n').contains("later"); }, "the new row");

        store.run("c.delete(x)");
        waitForError(user, "there is no array 'x'");
        store.kill();
        user.waitUntil([&] { return user.window().sources().all().front().error.has_value(); }, "the loss");
        waitForError(user, "server");

        store.restart();
        store.run("step = 3;" + putStep);
        user.press("F5");
        QCOMPARE(readoutOf(user, store, "x"), "[1, 1, 2] = 3112");
    }

    void asksBeforeReplacingAName() {
        const Vineyardd store;
        store.run("put(c, 'x', np.arange(200).reshape(2, 10, 10)); put(c, 'y', np.arange(2))");
        Driver user;
        connectTo(user, store.ipc());
        user.type("slice", "1, 0, :3");
        const auto valuesOf = [&](const std::string& name) {
            return qt(store.run("print(c.get(c.get_name('" + name + "')).tolist())"));
        };

        user.trigger("exportToVineyard");
        user.type("name", "z");
        user.waitUntilIdle();
        QCOMPARE(valuesOf("z"), "[100, 101, 102]");

        user.trigger("exportToVineyard");
        user.type("name", "y");
        user.waitUntilIdle();
        QCOMPARE(user.widget<QPushButton>("export").text(), "Replace");
        QCOMPARE(valuesOf("y"), "[0, 1]");
        user.widget<QPushButton>("export").click();
        user.waitUntilIdle();
        QCOMPARE(valuesOf("y"), "[100, 101, 102]");
    }

    void statesTheSizeBeforeItSpools() {
        if (const std::string reason = whyNoPorts(); !reason.empty()) {
            // CTest runs this function a second time, in a namespace if one can be made.
            QVERIFY2(qgetenv("CI") != "true" || !qEnvironmentVariableIsSet("TENSORGLASS_NOT_ISOLATED"),
                     reason.c_str());
            QSKIP(reason.c_str());
        }
        const Vineyardd store({.rpc = true});
        store.run("put(c, 'x', np.arange(1 << 20).reshape(-1, 16, 16))");
        Driver user({.resources = {.memory = 4 * MiB}});
        const int64_t before = loopbackBytes();
        connectTo(user, store.rpc());
        user.waitUntilIdle();
        QVERIFY(user.label("message").contains("fetches all 8"));
        QVERIFY(loopbackBytes() - before < MiB);
        user.widget<QPushButton>("consent").click();
        QCOMPARE(readoutOf(user, store, "x"), "[0, 1, 2] = 18");
    }
};

const bool hasVineyardTest = addSuite<VineyardTest>();

} // namespace tg::test

#include "vineyard_test.moc"
