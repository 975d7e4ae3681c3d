#include "core/os/this_process.h"
#include "tests/ui/suites.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

namespace tg::test {
namespace {

std::vector<std::pair<QObject* (*)(), Runs>>& suites() {
    static std::vector<std::pair<QObject* (*)(), Runs>> all;
    return all;
}

} // namespace

bool addSuite(QObject* (*make)(), Runs runs) {
    suites().emplace_back(make, runs);
    return true;
}

} // namespace tg::test

int main(int argc, char** argv) {
    tg::os::configureProcess();
    // Tests leave the user's screen, settings, edits and cache alone.
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
        qputenv(variable, home.path().toLocal8Bit());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("TENSORGLASS_EDITS");
    qunsetenv("DBUS_SESSION_BUS_ADDRESS");
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("tensorglass");
    QApplication::setApplicationName("tensorglass");

    QStringList arguments = QApplication::arguments();
    const QString only =
        arguments.size() > 1 && !arguments[1].startsWith(u'-') ? arguments.takeAt(1) : QString();
    arguments << "-nocrashhandler"; // That of Qt 6.4 never returns from an abort.
    int ran = 0;
    int failures = 0;
    for (const auto& [make, runs] : tg::test::suites()) {
        const std::unique_ptr<QObject> suite(make());
        if (only.isEmpty() ? runs == tg::test::Runs::WithAll
                           : QString(suite->metaObject()->className()).section("::", -1) == only) {
            QSettings().clear();
            QDir(home.filePath("tensorglass/edits")).removeRecursively();
            failures += QTest::qExec(suite.get(), arguments);
            ++ran;
        }
    }
    return ran > 0 && failures == 0 ? 0 : 1;
}
