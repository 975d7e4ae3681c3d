#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/view.h"
#include "ui/widgets/plot/ticks.h"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLineEdit>
#include <QProcess>
#include <QScopeGuard>
#include <QTableView>
#include <QTest>
#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusVariant>

#include <set>

namespace tg::test {

/// Stands in for xdg-desktop-portal on a desktop that prefers dark.
class Portal : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.portal.Settings")

public Q_SLOTS:
    // NOLINTNEXTLINE(readability-identifier-naming): the interface names it.
    QDBusVariant Read(const QString& group, const QString& key) {
        const uint value = group == "org.freedesktop.appearance" && key == "color-scheme" ? 1 : 0;
        return QDBusVariant(QVariant::fromValue(QDBusVariant(value)));
    }

Q_SIGNALS:
    // NOLINTNEXTLINE(readability-identifier-naming)
    void SettingChanged(const QString& group, const QString& key, const QDBusVariant& value);
};

/// The window among a user's own settings, and what it must not cut short.
class DesktopTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void followsTheDesktopsDarkPreference() {
        const std::string address = "unix:path=" + m_scratch.path("bus");
        const std::string config = m_scratch.write(
            "bus.conf", "<busconfig><listen>" + address +
                            "</listen><policy context='default'><allow own='*'/>"
                            "<allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>");
        QProcess daemon;
        daemon.start("dbus-daemon", {"--print-address", QString::fromStdString("--config-file=" + config)});
        QVERIFY2(daemon.waitForReadyRead(), "dbus-daemon did not start");
        qputenv("DBUS_SESSION_BUS_ADDRESS", address.c_str());
        const auto stop = qScopeGuard([&] {
            qunsetenv("DBUS_SESSION_BUS_ADDRESS");
            QDBusConnection::disconnectFromBus("portal");
            daemon.terminate();
            daemon.waitForFinished();
        });
        Portal portal;
        QDBusConnection bus = QDBusConnection::connectToBus(QString::fromStdString(address), "portal");
        QVERIFY(bus.registerService("org.freedesktop.portal.Desktop"));
        QVERIFY(bus.registerObject("/org/freedesktop/portal/desktop", &portal,
                                   QDBusConnection::ExportAllContents));

        ui::Theme().choose("light");
        Driver user;
        const auto isDark = [&] { return ui::isDark(user.window().palette()); };
        user.waitUntil(isDark, "the dark theme");
        Q_EMIT portal.SettingChanged("org.freedesktop.appearance", "color-scheme", QDBusVariant(2U));
        user.waitUntil([&] { return !isDark(); }, "the light theme");
        user.window().theme().choose("dark");
        user.waitUntil(isDark, "the user's own choice");
        user.window().theme().choose("light");
    }

    void takesADecimalCommaAndAPathInAnyScript() {
        QLocale::setDefault(QLocale(QLocale::German));
        const auto restore = qScopeGuard([] { QLocale::setDefault(QLocale::system()); });
        const std::string folder = "данные 重み/بيانات #1 100%41 😀?/";
        Driver user;
        user.drop({writeNpy(m_scratch, folder + "é.npy", DType::Float64, {2, 2},
                            [](int64_t i) { return 1000.25 + static_cast<double>(i); })});
        QCOMPARE(user.window().windowTitle(), "é.npy — Tensorglass");
        QCOMPARE(user.text("low"), "1000.3");
        user.type("low", "999,5");
        user.type("high", "1003.5");
        QCOMPARE(user.window().currentView()->display().colours->lockedRange, std::pair(999.5, 1003.5));
        QCOMPARE(ui::valueTicks({.low = 1000, .high = 1001}, 3).values(),
                 (QStringList{"1000", "1000.5", "1001"}));
        user.press("F6");
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "1000.25\t1001.25\n1002.25\t1003.25\n");

        user.press("Ctrl+Shift+F");
        user.choose("findKind", "Above");
        user.type("findThreshold", "1002,5");
        user.waitUntilIdle();
        QCOMPARE(user.label("findPlace"), "[1, 1] = 1003.25");

        user.press("Ctrl+E");
        const std::string target = m_scratch.path(folder + "出力.csv");
        user.widget<QLineEdit>("path").setText(QString::fromStdString(m_scratch.path("missing/a.csv")));
        QCOMPARE(user.label("note"), "There is no such folder.");
        user.widget<QLineEdit>("path").setText(QString::fromStdString(target));
        user.widget<QDialog>({}).accept();
        user.waitUntilIdle();
        QCOMPARE(readFile(target), "1000.25,1001.25\n1002.25,1003.25\n");
    }

    void copiesEveryTileOfAMontage() {
        Driver user;
        user.drop({writeCounting(m_scratch, "tiles.npy", {2, 3, 2})});
        user.clickTab("Montage");
        user.choose("role1", "tiles");
        user.type("slice", ":, ::-2, :");
        user.press("F6");
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "4.0\t5.0\n10.0\t11.0\n\n0.0\t1.0\n6.0\t7.0\n");
        QCOMPARE(user.label("readout"), "Copied 8 cells");
    }

    void drawsNoNumberThatThePlotsEdgeWouldCut() {
        Driver user;
        user.drop({writeNpy(m_scratch, "even.npy", DType::Float32, {40, 40}, [](int64_t) { return -0.5F; })});
        user.window().currentView()->setDisplay({.zoom = ui::Zoom{5, 3, 3.5}});
        user.waitUntilDrawn();
        const auto coloursIn = [&, image = user.canvasImage()](int64_t column) {
            const QRectF cell = user.canvas().pixelsOf({5, column, 1, 1}) & user.canvas().area();
            const QRect inside = cell.toRect().adjusted(2, 2, -2, -2);
            std::set<QRgb> colours;
            for (int i = 0; i < inside.width() * inside.height(); ++i)
                colours.insert(
                    image.pixel(inside.topLeft() + QPoint(i % inside.width(), i / inside.width())));
            return colours.size();
        };
        QCOMPARE(coloursIn(3), 1U);
        QVERIFY(coloursIn(4) > 1);
    }

    void aShortScaleHasTwoTicks() {
        QCOMPARE(ui::valueTicks({.low = -0.99, .high = 0.99}, 3).values(), (QStringList{"-0.5", "0", "0.5"}));
    }

    void theOverviewHasRoomForEveryDigit() {
        Driver user;
        user.drop(
            {writeNpy(m_scratch, "ids.npy", DType::Int64, {2}, [](int64_t i) { return INT64_MIN + i; })});
        user.press("F4");
        const auto& table = user.widget<QTableView>("overviewTable");
        const QString least = QString::number(INT64_MIN);
        user.waitUntil([&] { return table.model()->index(0, 4).data() == least; }, "the scan");
        QVERIFY(table.columnWidth(4) > table.fontMetrics().horizontalAdvance(least) + 6);
    }

    void aSearchNamesASourceThatDidNotOpen() {
        Driver user;
        user.drop({writeCounting(m_scratch, "good.npy", {3})});
        user.press("F3");
        user.drop({m_scratch.write("bad", "no tensors here")});
        user.waitUntilIdle();
        QCOMPARE(user.label("findStatus"), "No match in what was read");
        QVERIFY(user.label("findOmissions").startsWith("bad: Not searched"));
    }

private:
    Scratch m_scratch;
};

const bool hasDesktopTest = addSuite<DesktopTest>();

} // namespace tg::test

#include "desktop_test.moc"
