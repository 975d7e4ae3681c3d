#include "tests/support/files.h"
#include "tests/ui/driver.h"
#include "tests/ui/suites.h"

#include <QDir>
#include <QSettings>
#include <QTest>

namespace tg::test {

/// The settings that version 0.1.0 wrote. The README beside them says how they were made.
class UpgradeTest : public QObject {
    Q_OBJECT

    static QVariantMap keysBesidesTheLayout() {
        const QSettings settings;
        QVariantMap all;
        for (const QString& key : settings.allKeys()) {
            if (!key.startsWith("window/"))
                all[key] = settings.value(key);
        }
        return all;
    }

private Q_SLOTS:
    void init() {
        QSettings().clear();
        const QString path = QSettings().fileName();
        QDir().mkpath(QFileInfo(path).path());
        writeFile(path.toStdString(), readFile(fixture("release-0.1.0/tensorglass.conf")));
    }

    void cleanup() {
        QSettings().clear();
        ui::Theme().choose("light");
    }

    void everySettingAppliesAndIsKept() {
        namespace Settings = ui::Settings;
        const QVariantMap before = keysBesidesTheLayout();
        QCOMPARE(before.size(), 7);
        {
            ui::MainWindow window;
            window.show();
            QVERIFY(QTest::qWaitForWindowExposed(&window));
            QVERIFY(ui::isDark(window.palette()));
            QVERIFY(window.isMaximized());
            QCOMPARE(Settings::recentSources(),
                     (std::vector<Location>{"vineyard:///srv/data/v.sock", "/srv/data/digits.npz",
                                            "/srv/data/numbers.npz"}));
            QCOMPARE(Settings::exportFolder(), "/srv/data/exports");
            QCOMPARE(Settings::datasetMirror(), "http://127.0.0.1:8731");
            QCOMPARE(Settings::datasetFolder(), "/srv/data/cache");
            QCOMPARE(Settings::vineyardAddresses(), std::vector<Location>{"vineyard:///srv/data/v.sock"});
            window.close();
        }
        const QVariantMap after = keysBesidesTheLayout();
        for (const auto& [key, value] : before.asKeyValueRange())
            QCOMPARE(after.value(key), value);
        QVERIFY(!QFile::exists(QSettings().fileName() + ".damaged"));
    }

    void thePanelsAreAsTheyWereLeft() {
        Driver user;
        user.window().showSources(ui::sampleLocations(), ui::ShowAs{.view = "heatmap"});
        user.waitUntilIdle();
        const auto isInSight = [&](const char* panel) {
            return user.window().findChild<QWidget*>(panel)->isVisible();
        };
        QVERIFY(isInSight("sourcesPanel"));
        QVERIFY(isInSight("overviewPanel"));
        QVERIFY(!isInSight("inspectorPanel"));
    }
};

const bool hasUpgradeTest = addSuite<UpgradeTest>();

} // namespace tg::test

#include "upgrade_test.moc"
