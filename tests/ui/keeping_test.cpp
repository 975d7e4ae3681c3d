#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/support/disposal.h"

#include <QLabel>
#include <QLockFile>
#include <QSettings>
#include <QTest>
#include <QToolButton>

#include <filesystem>

namespace tg::test {
namespace {

namespace Settings = ui::Settings;

/// Users have this on their disks, so it must never be changed to suit the code.
constexpr std::string_view version1 = "[General]\n"
                                      "exportFolder=/data/out\n"
                                      "recent=/data/a.npy, /data/b.hpt\n"
                                      "theme=dark\n"
                                      "version=1\n"
                                      "\n"
                                      "[datasets]\n"
                                      "cacheFolder=/data/cache\n"
                                      "mirror=http://mirror.invalid\n"
                                      "\n"
                                      "[vineyard]\n"
                                      "addresses=vineyard:///data/v.sock\n";

/// Asked for once, as a QSettings waits while another is being written.
const std::string& settingsPath() {
    static const std::string path = QSettings().fileName().toStdString();
    return path;
}

void writeSettings(std::string_view text) {
    QSettings().clear();
    writeFile(settingsPath(), text);
}

} // namespace

/// What the window keeps between runs, and what it does when a source goes.
class KeepingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() {
        QSettings().clear();
        ui::Theme().choose("light");
    }

    void writesSettingsOfVersion1() {
        {
            const Settings::Session session;
            Settings::setExportFolder("/data/out");
            for (const char* location : {"/data/a.npy", "/data/b.hpt", "/data/a.npy"})
                Settings::addRecentSource(location);
            Settings::setTheme("dark");
            Settings::setDatasetLocations("http://mirror.invalid", "/data/cache");
            Settings::addVineyardAddress("vineyard:///data/v.sock");
        }
        QCOMPARE(readFile(settingsPath()), version1);
        Driver().window().close();
        QCOMPARE(QSettings().allKeys().filter("window/"), (QStringList{"window/geometry", "window/panels"}));
    }

    void readsSettingsOfVersion1() {
        writeSettings(version1);
        Driver user;
        QVERIFY(ui::isDark(user.window().palette()));
        QCOMPARE(Settings::recentSources(), (std::vector<Location>{"/data/a.npy", "/data/b.hpt"}));
        QCOMPARE(Settings::datasetMirror(), "http://mirror.invalid");
        QCOMPARE(Settings::datasetFolder(), "/data/cache");
        QCOMPARE(Settings::vineyardAddresses(), std::vector<Location>{"vineyard:///data/v.sock"});
        user.window().showSources(ui::sampleLocations());
        user.waitUntilDrawn();
        user.press("Ctrl+E");
        QCOMPARE(user.text("path"), "/data/out/images.npy");
    }

    void keepsWhatALaterVersionWrote() {
        writeSettings("[General]\nrecent=/data/a.npy\ntheme=sepia\nversion=2\n[later]\nkey=value\n");
        {
            Driver user;
            QCOMPARE(Settings::theme(), "system");
            Settings::addRecentSource("/data/b.hpt");
            user.window().close();
        }
        const QSettings stored;
        QCOMPARE(stored.value("recent").toStringList(), (QStringList{"/data/b.hpt", "/data/a.npy"}));
        QCOMPARE(stored.value("theme"), "sepia");
        QCOMPARE(stored.value("version").toInt(), 2);
        QCOMPARE(stored.value("later/key"), "value");
    }

    void keepsACopyOfDamagedSettings() {
        const std::string damaged =
            "[General]\ntheme=dark\nrecent /data/lost.npy\n\xff\xfe\n"
            "[window]\ngeometry=@ByteArray(\\x1\\xd9)\npanels=@ByteArray(\\0\\0\\0\\xff\\0";
        writeSettings(damaged);
        {
            Driver user;
            QCOMPARE(Settings::theme(), "dark");
            QVERIFY(user.window().findChild<QWidget*>("sourcesPanel")->isVisible());
            user.window().close();
        }
        QCOMPARE(readFile(settingsPath() + ".damaged"), damaged);
        QCOMPARE(QSettings().value("theme"), "dark");
    }

    void storesNoSecretOfAMirror() {
        for (const QString start : {"https://", " https://", "ftp://", ""}) {
            {
                const Settings::Session session;
                Settings::setDatasetLocations(start + "me:s3cret@mirror.invalid/sets?sig=s3cret",
                                              "/data/cache");
            }
            QCOMPARE(QSettings().value("datasets/mirror"), start + "mirror.invalid/sets");
        }
    }

    void cleansStoredSecretsAndKeepsTheRest() {
        const std::string secret = "\"http://me:s3cret@mirror.invalid?a=1,2&sig=s3cret\"";
        writeSettings(replaced(std::string(version1), "http://mirror.invalid", secret));
        writeFile(settingsPath() + ".damaged",
                  "\xff\nrecent https://h/a?s3cret, /data/a?.npy\nmirror=me:s3cret@h/b\n");
        {
            const Settings::Session session;
            QCOMPARE(Settings::datasetMirror(), "http://mirror.invalid");
        }
        QCOMPARE(readFile(settingsPath()), version1);
        QCOMPARE(readFile(settingsPath() + ".damaged"),
                 "\xff\nrecent https://h/a, /data/a?.npy\nmirror=h/b\n");

        writeSettings("[General]\nrecent=https://me:s3cret@h/a, /data/b\nlost https://h/c?s3cret\n");
        {
            const Settings::Session session;
            QCOMPARE(Settings::recentSources(), (std::vector<Location>{"https://h/a", "/data/b"}));
        }
        QCOMPARE(readFile(settingsPath()), "[General]\nrecent=https://h/a, /data/b\nversion=1\n");
        QCOMPARE(readFile(settingsPath() + ".damaged"),
                 "[General]\nrecent=https://h/a, /data/b\nlost https://h/c\n");
    }

    void goesOnWhileAnotherWindowWritesTheSettings() {
        const Scratch scratch;
        const std::string path = writeCounting(scratch, "a.npy", {3, 4});
        writeSettings("[General]\nrecent=/data/a.npy\n");
        {
            Driver user;
            QLockFile other(QString::fromStdString(settingsPath() + ".lock"));
            QVERIFY(other.lock());
            user.drop({path});
            QCOMPARE(Settings::recentSources().size(), 2U);
            QCOMPARE(readFile(settingsPath()), "[General]\nrecent=/data/a.npy\n");
        }
        QCOMPARE(QSettings().value("recent").toStringList().size(), 2);
    }

    void freesAClosedSourceOffTheGuiThread() {
        const Scratch scratch;
        const auto freedOn = std::make_shared<std::atomic<QThread*>>();
        Driver user;
        user.window().sources().addAdapter([freedOn](const Location&, SourcePtr opened, Job&) {
            return SourcePtr(opened.get(),
                             [opened, freedOn](const Source*) { *freedOn = QThread::currentThread(); });
        });
        user.drop({writeCounting(scratch, "a.npy", {3, 4})});
        user.waitUntilIdle();
        user.press("Ctrl+W");
        user.waitUntilIdle();
        ui::awaitDisposal();
        QVERIFY(*freedOn != nullptr);
        QVERIFY(*freedOn != thread());
    }

    void saysWhatBefellTheFileOnShow_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("fate");
        QTest::addColumn<QString>("cause");
        for (const char* name : {"idx/images-idx3-ubyte.gz", "hdf5/layouts.h5"}) {
            for (const auto& [fate, cause] :
                 {std::pair("cut", "truncated"), {"replaced", "web page"}, {"deleted", "No such file"}})
                QTest::addRow("%s %s", name, fate) << name << fate << cause;
        }
    }

    void saysWhatBefellTheFileOnShow() {
        QFETCH(QString, name);
        QFETCH(QString, fate);
        QFETCH(QString, cause);
        const Scratch scratch;
        const std::string bytes = readFile(fixture(name.toStdString()));
        const std::string path = scratch.write("shown", bytes);
        Driver user;
        user.drop({path});
        QVERIFY(user.window().shown().array);
        if (fate == "cut")
            std::filesystem::resize_file(path, 24);
        else if (fate == "replaced")
            std::filesystem::rename(scratch.write("page", "<html>Sign in</html>"), path);
        else
            std::filesystem::remove(path);
        auto* stale = user.window().findChild<QWidget*>("stale");
        user.waitUntil([&] { return stale->isVisible(); }, "word of the change");
        const QString said = stale->findChild<QLabel*>()->text();
        QVERIFY2(said.startsWith("Stale") && said.contains(cause), qPrintable(said));

        scratch.write("shown", bytes);
        user.waitUntil([&] { return stale->isHidden() && user.window().isDrawn(); }, "the file to be back");
        QVERIFY(!user.window().error());
    }
};

const bool hasKeepingTest = addSuite<KeepingTest>();

} // namespace tg::test

#include "keeping_test.moc"
