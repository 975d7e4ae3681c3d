#include "tests/support/small_datasets.h"
#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/support/settings.h"
#include "ui/widgets/look/icons.h"

#include <QApplication>
#include <QDockWidget>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QTabBar>
#include <QTest>
#include <QToolButton>
#include <QTreeView>

namespace tg::test {
namespace {

/// What a title bar leaves of a screen of 1366 x 768, and with a desktop's panel of 1920 x 1080 at 200%.
constexpr QSize laptop{1366, 720};
constexpr QSize doubled{960, 480};

QRect placeOf(const QWidget& widget) {
    return {widget.mapTo(widget.window(), QPoint()), widget.size()};
}

QList<QRect> placesOf(Driver& user, const QStringList& names) {
    QList<QRect> places;
    for (const QString& name : names)
        places << placeOf(user.widget<QWidget>(name));
    return places;
}

void writeRun(const Scratch& scratch) {
    for (const int step : {5, 20, 100})
        writeCounting(scratch, fmt::format("step_{}.npy", step), {6, 8});
}

QStringList buttonsBeside(const QWidget& label) {
    QStringList texts;
    for (const QPushButton* button : label.parentWidget()->findChildren<QPushButton*>()) {
        if (button->isVisible())
            texts << button->text();
    }
    return texts;
}

} // namespace

class ShellTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theToolBarHasTheMainCommands() {
        Driver user;
        const auto enabled = [&] {
            QStringList names;
            for (const QToolButton* button : user.widget<QWidget>("toolBar").findChildren<QToolButton*>()) {
                if (button->isVisible() && button->isEnabled() && button->defaultAction())
                    names << button->defaultAction()->objectName();
            }
            return names.join(u' ');
        };
        QCOMPARE(enabled(), "open overview showSources showInspector");
        const QList<QAction*> ways = user.widget<QToolButton>("moreWaysToOpen").menu()->actions();
        QCOMPARE(ways.first()->text(), "Open &Folder…");
        QCOMPARE(ways.last()->text(), "Open &Recent");

        user.window().showSources(ui::sampleLocations());
        user.waitUntilIdle();
        user.clickInTree("julia");
        QCOMPARE(user.label("arrayTitle"), "julia");
        user.click("backTool");
        QCOMPARE(user.label("arrayTitle"), "images");
        QCOMPARE(enabled(),
                 "open forward findValues overview compareSources audit export showSources showInspector");
        user.click("forwardTool");
        user.click("findValuesTool");
        QVERIFY(user.widget<QWidget>("findKind").hasFocus());
        user.click("overviewTool");
        QVERIFY(user.widget<QToolButton>("overviewTool").isChecked());
        user.widget<QDockWidget>("overviewPanel").close();
        QVERIFY(!user.widget<QToolButton>("overviewTool").isChecked());
        const int width = user.canvas().width();
        user.click("showSourcesTool");
        QVERIFY(user.canvas().width() > width + 100);
        user.click("compareSourcesTool");
        QVERIFY(user.window().findChild<QDockWidget*>("comparePanel")->isVisible());
    }

    void iconsFollowThePaletteAndTheScale() {
        Driver user;
        for (const char* theme : {"dark", "light"}) {
            user.window().theme().choose(theme);
            const QImage icon = ui::iconOf(ui::Icon::Find).pixmap(QSize(16, 16), 2).toImage();
            QCOMPARE(icon.size(), QSize(32, 32));
            // On the magnifier's handle.
            QCOMPARE(icon.pixelColor(24, 24), QApplication::palette().color(QPalette::ButtonText));
        }
    }

    void switchesLookLikeControls() {
        Driver user;
        user.drop({writeCounting(m_scratch, "plane.npy", {6, 8})});
        for (const char* theme : {"dark", "light"}) {
            user.window().theme().choose(theme);
            user.waitUntilDrawn();
            for (const char* name : {"log", "symlog", "lock", "select", "reshape", "profile"}) {
                auto& button = user.widget<QToolButton>(name);
                const QSignalBlocker blocker(button);
                const auto edge = [&] { return button.grab().toImage().pixelColor(button.width() / 2, 0); };
                const QPalette& palette = button.palette();
                QVERIFY2(std::abs(edge().lightness() - palette.color(QPalette::Window).lightness()) > 30,
                         name);
                button.setChecked(true);
                QCOMPARE(edge(), palette.color(QPalette::Highlight));
                button.setChecked(false);
            }
        }
    }

    void messagesMoveNothing() {
        const Scratch run;
        writeRun(run);
        Driver user;
        user.drop({writeCounting(m_scratch, "cube.npy", {5, 6, 8})});
        const QStringList parts{"views", "reshape", "log", "canvas", "profile", "role0", "tree"};
        const QList<QRect> before = placesOf(user, parts);
        user.window().notify(QString("A long sentence. ").repeated(30), true);
        user.type("slice", "9, 9, 9, 9");
        QVERIFY(!user.label("sliceReason").isEmpty());
        QCOMPARE(placesOf(user, parts), before);
        QVERIFY(placeOf(user.canvas()).contains(placeOf(user.widget<QWidget>("banner"))));
        QCOMPARE(clippedTexts(user.window()), QStringList());

        user.drop({run.path()});
        user.waitUntilIdle();
        const QList<QRect> offered = placesOf(user, {"log", "canvas", "declineStack"});
        user.window().notify("Another");
        user.waitUntilDrawn();
        QCOMPARE(placesOf(user, {"log", "canvas", "declineStack"}), offered);
        QVERIFY(
            !placeOf(user.widget<QWidget>("banner")).intersects(placeOf(user.widget<QWidget>("stackOffer"))));
        user.click("declineStack");
        QCOMPARE(placesOf(user, {"log", "canvas"}), offered.first(2));
    }

    void rolesStayPutAsSlidersComeAndGo() {
        Driver user;
        user.drop({writeCounting(m_scratch, "cube.npy", {5, 6, 8})});
        const QStringList roles{"role0", "role1", "role2"};
        const QList<QRect> before = placesOf(user, roles);
        QCOMPARE(before[0].top(), before[2].top());
        user.choose("role0", "mean");
        QCOMPARE(placesOf(user, roles), before);
    }

    void filteringLeavesTheTreeItsWidth() {
        Driver user;
        const Block values = Block::allocate(DType::UInt8, {0});
        user.drop({writeNpz(
            m_scratch.path("deep.npz"),
            {{"a", values}, {"b/c/d/" + std::string(60, 'x'), values}, {"b/c/e", values}, {"b/f", values}})});
        user.waitUntilIdle();
        const QRect before = placeOf(user.widget<QTreeView>("tree"));
        user.type("filter", "xxx");
        user.waitUntilIdle();
        QVERIFY(user.treeRows().join(u' ').contains("xxxx"));
        QCOMPARE(placeOf(user.widget<QTreeView>("tree")), before);
    }

    void theTabsHaveTheirRoom() {
        Driver user;
        user.drop({m_scratch.write("refused", "no tensors here")});
        user.window().showSources(ui::sampleLocations());
        user.waitUntilIdle();
        for (const char* array : {"chirp", "images", "interference", "labels", "julia"}) {
            user.clickInTree(array);
            const auto& tabs = user.widget<QTabBar>("views");
            QCOMPARE(tabs.width(), tabs.sizeHint().width());
            for (int tab = 0; tab < tabs.count(); ++tab)
                QVERIFY2(!tabs.isTabVisible(tab) || tabs.rect().contains(tabs.tabRect(tab)), array);
        }
    }

    void theDataGetsTheSpace() {
        Driver user;
        user.window().resize(laptop);
        user.window().showSources(ui::sampleLocations());
        user.waitUntilIdle();
        QVERIFY(user.window().centralWidget()->width() > laptop.width() * 52 / 100);
        user.clickInTree("interference");
        QVERIFY(user.canvas().height() > laptop.height() * 2 / 3);
        user.press("Ctrl+Shift+F");
        user.press("F4");
        QVERIFY(user.canvas().height() > laptop.height() / 3);
    }

    void aStackKeepsItsPictureBesideTheTimeline() {
        const Scratch run;
        writeRun(run);
        Driver user;
        user.window().resize(laptop);
        user.window().showSources({run.path()}, ui::ShowArray{}, Interpretation{.isStacked = true});
        user.waitUntilIdle();
        QVERIFY(user.widget<QToolButton>("timelineTool").isChecked());
        QVERIFY(user.canvas().height() > laptop.height() / 3);
        QCOMPARE(placeOf(user.widget<QWidget>("compareWithStep")).top(),
                 placeOf(user.widget<QWidget>("role0")).top());
        QCOMPARE(clippedTexts(user.window()), QStringList());
    }

    void aMaximisedWindowOpensAgainWithItsPanels() {
        const Scratch run;
        writeRun(run);
        for (int launch = 0; launch < 3; ++launch) {
            ui::MainWindow window({}, ui::allFeatures());
            window.showSources({run.path()}, ui::ShowArray{}, Interpretation{.isStacked = true});
            window.resize(1300, 900);
            window.showMaximized();
            QTRY_VERIFY(window.findChild<QDockWidget*>("timelinePanel")->isVisible());
            window.findChild<QDockWidget*>("overviewPanel")->show();
            window.close();
        }
        ui::Settings::setLayout({});
    }

    void itFitsASmallScreen() {
        const Scratch run;
        writeRun(run);
        Driver user;
        const auto excess = [&] {
            user.waitUntilIdle();
            return user.window().minimumSizeHint().expandedTo(doubled) - doubled;
        };
        user.window().resize(doubled);
        QCOMPARE(excess(), QSize(0, 0));
        user.window().showSources(ui::sampleLocations());
        QCOMPARE(excess(), QSize(0, 0));
        user.clickInTree("vortices");
        user.press("Ctrl+Shift+F");
        user.press("F4");
        QCOMPARE(excess(), QSize(0, 0));
        user.click("findClose");
        user.press("F4");
        user.window().showSource(fixture("twml/sparse.bin"), ui::ShowArray{"records/0/1"});
        QCOMPARE(excess(), QSize(0, 0));
        user.window().showSources({run.path()}, ui::ShowArray{}, Interpretation{.isStacked = true});
        QCOMPARE(excess(), QSize(0, 0));
        user.run("compareSteps");
        user.waitUntil([&] { return user.view() == "Compare"; }, "the comparison");
        QCOMPARE(excess(), QSize(0, 0));
        QCOMPARE(user.window().width(), doubled.width());
        for (const QToolButton* button : user.widget<QWidget>("toolBar").findChildren<QToolButton*>())
            QVERIFY(user.window().rect().contains(placeOf(*button)) && button->width() >= 18);
    }

    void aDragHighlightsTheWindow() {
        Driver user;
        const QWidget& highlight = *user.window().findChild<QWidget*>("dropHighlight");
        QMimeData data;
        const auto enter = [&] {
            QDragEnterEvent event({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
            QApplication::sendEvent(&user.window(), &event);
        };
        data.setText("words");
        enter();
        QVERIFY(!highlight.isVisible());
        data.setUrls({QUrl::fromLocalFile("/a.npy")});
        enter();
        QVERIFY(highlight.isVisible());
        QCOMPARE(highlight.geometry(), user.window().rect());
        QDragLeaveEvent leave;
        QApplication::sendEvent(&user.window(), &leave);
        QVERIFY(!highlight.isVisible());
        user.drop({writeCounting(m_scratch, "plane.npy", {6, 8})});
        QVERIFY(!highlight.isVisible());
    }

    void aRefusedFileOffersANextStep() {
        const Scratch folder;
        Driver user;
        user.drop({folder.path("late.npy")});
        QVERIFY(user.label("advice").startsWith("Check that it exists"));
        QCOMPARE(buttonsBeside(user.widget<QLabel>("advice")),
                 (QStringList{"Try Again", "Open Another…", "Close"}));
        user.click("tryAgain");
        QVERIFY(user.label("advice").startsWith("Check that it exists"));
        user.click("closeRefused");
        QVERIFY(user.window().sources().all().empty());

        const std::string whole = readFile(writeCounting(folder, "plane.npy", {6, 8}));
        user.drop({m_scratch.write("cut.npy", whole.substr(0, 40))});
        QVERIFY(user.label("advice").startsWith("If it is still being written"));
        user.click("closeRefused");

        user.drop({folder.write("notes", "no tensors here")});
        QCOMPARE(buttonsBeside(user.widget<QLabel>("advice")),
                 (QStringList{"Open Parent Folder", "Open Another…", "Close"}));
        user.click("openParent");
        QCOMPARE(user.window().sources().all().size(), 1U);
        QCOMPARE(user.label("arrayTitle"), "plane");
        QVERIFY(!user.window().findChild<QLabel*>("advice")->isVisible());
    }

private:
    Scratch m_scratch;
};

const bool hasShellTest = addSuite<ShellTest>();

} // namespace tg::test

#include "shell_test.moc"
