#include "tests/support/ssh_server.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/support/settings.h"

#include <QApplication>
#include <QClipboard>
#include <QTest>

#include <pwd.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

namespace tg::test {

class SshTest : public QObject {
    Q_OBJECT

    static void writeStep(const SshServer& server, const std::string& name) {
        const Scratch drafts;
        server.writeOld(name, readFile(writeCounting(drafts, "a.npy", {8, 8})));
    }

    static void waitForRow(Driver& user, const QString& name) {
        user.waitUntil([&] { return !user.treeRows().filter(name).isEmpty(); }, name.toStdString());
    }

private Q_SLOTS:
    void anAddressIsRememberedAndCopiedAsItWasTyped() {
        const SshServer server;
        writeStep(server, "a b?#%20@.npy");
        const std::string name = ::geteuid() == 0 ? "nobody" : ::getpwuid(::geteuid())->pw_name;
        const std::string address = "ssh://" + name + "@" + server.host() + "/~/a b?#%20@.npy";
        Driver user;
        user.press("Ctrl+U");
        user.type("url", QString::fromStdString(address));
        user.waitUntilIdle();
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(ui::Settings::recentSources().at(0).text(), address);
        user.window().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&user.window()));
        user.press("Ctrl+Alt+C");
        QVERIFY(QApplication::clipboard()->text().contains(QString::fromStdString("'" + address + "'")));
    }

    void aRunIsFollowedThroughALostConnection() {
        const SshServer server;
        writeStep(server, "run/first.npy");
        Driver user;
        user.window().showSource(server.address("/~/run"));
        user.waitUntilIdle();
        const QRgb colour = user.colourOfCell(7, 7);
        writeStep(server, "run/second.npy");
        waitForRow(user, "second");
        QCOMPARE(server.logins().size(), 1U);

        const std::string config = readFile(server.settings.path("config"));
        server.configure("ProxyCommand false");
        ::kill(server.logins().at(0), SIGKILL);
        const auto* stale = user.window().findChild<QWidget*>("stale");
        user.waitUntil([&] { return stale->isVisible(); }, "word of the lost connection");
        QVERIFY(stale->findChild<QLabel*>()->text().contains("out of reach"));
        QCOMPARE(user.colourOfCell(7, 7), colour);
        writeStep(server, "run/third.npy");
        server.settings.write("config", config);
        waitForRow(user, "third");
        QTRY_VERIFY(!stale->isVisible());
    }

    void anUnknownHostKeyIsAnErrorAndNoPrompt() {
        const SshServer server;
        writeStep(server, "first.npy");
        const std::string known = readFile(server.settings.path("known_hosts"));
        server.settings.write("known_hosts", "");
        Driver user;
        user.window().showSource(server.address("/~"));
        user.waitUntilIdle();
        QVERIFY2(user.label("message").contains("Host key verification failed"), qPrintable(user.banner()));

        server.settings.write("known_hosts", known);
        user.press("F5");
        waitForRow(user, "first");
    }
};

const bool hasSshTest = addSuite<SshTest>();

} // namespace tg::test

#include "ssh_test.moc"
