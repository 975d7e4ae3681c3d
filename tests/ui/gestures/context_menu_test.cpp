#include "tests/support/small_datasets.h"
#include "tests/ui/columns/scored_samples.h"
#include "tests/ui/gestures/gestures.h"
#include "tests/ui/suites.h"
#include "ui/views/confusion/confusion_grid.h"
#include "ui/views/montage/montage_canvas.h"
#include "ui/views/view.h"

#include <QHeaderView>
#include <QListView>
#include <QTableView>
#include <QTreeWidget>

namespace tg::test {
namespace {

QPoint middleOf(const QAbstractItemView& list, int row, int column = 0) {
    return list.visualRect(list.model()->index(row, column)).center();
}

QStringList rightClickCell(Driver& user, const char* listName, int row, int column = 0) {
    auto& list = user.widget<QAbstractItemView>(listName);
    return rightClick(user, *list.viewport(), middleOf(list, row, column));
}

void doubleClickCell(Driver& user, const char* listName, int row, int column = 0) {
    auto& list = user.widget<QAbstractItemView>(listName);
    doubleClick(user, *list.viewport(), middleOf(list, row, column));
}

} // namespace

class ContextMenuTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

private Q_SLOTS:
    void cleanup() {
        if (QWidget* menu = QApplication::activePopupWidget())
            menu->close();
    }

    void aCellOfAHeatmapIsTakenUnlessItIsSelected() {
        Driver user;
        user.window().showSource(writeCounting(m_scratch, "cube.npy", {3, 6, 8}),
                                 ui::ShowAs{.slice = "2, ::-1, 2:", .view = "heatmap"});
        user.waitUntilIdle();
        const auto copied = [&](int row, int column, const QString& entry) {
            rightClick(user, user.canvas(), user.pixelOfCell(row, column));
            return pickEntry(user, entry);
        };
        QCOMPARE(copied(1, 3, "Copy Value"), "133.0");
        QCOMPARE(copied(1, 3, "Copy Index"), "2, 4, 5");
        user.dragOver({0, 0, 1, 2});
        QCOMPARE(copied(0, 1, "Copy Selected Values"), "138.0\t139.0\n");
        QCOMPARE(copied(5, 0, "Copy Value"), "98.0");

        user.press("Right");
        user.press("Shift+F10");
        QCOMPARE(pickEntry(user, "Copy Index"), "2, 0, 3");
        copied(1, 3, "Show in Table");
        QCOMPARE(user.view(), "Table");
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "133.0");
        rightClickCell(user, "table", 2, 1);
        QCOMPARE(pickEntry(user, "Copy Value"), "123.0");
    }

    void aDoubleClickZoomsInAndOut() {
        Driver user;
        user.drop({writeCounting(m_scratch, "wide.npy", {200, 300})});
        doubleClick(user, user.canvas(), user.pixelOfCell(20, 250));
        QCOMPARE(user.canvas().viewport().state().factor, 4);
        QVERIFY(user.canvas().viewport().visibleCells().contains(20, 250));
        doubleClick(user, user.canvas(), user.canvas().rect().center());
        QCOMPARE(user.canvas().viewport().state().factor, 1);
    }

    void aTileIsCopiedAndOpened() {
        Driver user;
        user.window().showSource(writeCounting(m_scratch, "tiles.npy", {6, 40, 40}),
                                 ui::ShowAs{.slice = "1:", .view = "montage"});
        user.waitUntilIdle();
        auto& tiles = user.widget<ui::MontageCanvas>("tiles");
        const QPoint third = tiles.pixelsOf(2).center().toPoint();
        rightClick(user, tiles, third);
        QCOMPARE(pickEntry(user, "Copy Tile's Index"), "3");
        rightClick(user, tiles, third);
        QVERIFY(pickEntry(user, "Copy Tile's Values").startsWith("4800.0\t4801.0\t"));
        // The second click is not for the heatmap that the first has opened.
        doubleClick(user, tiles, third);
        QCOMPARE(user.text("slice"), "3, :, :");
        QCOMPARE(user.canvas().viewport().state().factor, 1);
    }

    void aThumbnailIsTakenUnlessItIsSelected() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "gallery");
        ui::SampleSession& session = user.window().samples();
        session.select({{0, 1}, {0, 2}}, SampleRef{0, 1});
        rightClickCell(user, "samples", 2);
        QCOMPARE(session.current(), (SampleRef{0, 2}));
        QCOMPARE(pickEntry(user, "Copy Indices"), "[1, 2]");
        rightClickCell(user, "samples", 7);
        pickEntry(user, "Exclude");
        user.waitUntilIdle();
        QVERIFY(session.content()->editOf({0, 7})->isExcluded && !session.content()->editOf({0, 2}));
        rightClickCell(user, "samples", 6);
        pickEntry(user, "Show Only Class 2");
        QCOMPARE(shownCount(user), 50);

        doubleClickCell(user, "samples", 3);
        QCOMPARE(user.view(), "Image");
        QCOMPARE(user.text("slice"), "14, :, :");
        user.press("Ctrl+[");
        QCOMPARE(user.view(), "Gallery");
        QCOMPARE(shownCount(user), 50);
    }

    void anImageOpensAsItsThumbnailLies_data() {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<QString>("slice");
        QTest::addColumn<int>("channelAxis");
        QTest::newRow("flat") << Shape{5, 64} << "1, :, :" << noAxis;
        QTest::newRow("one channel") << Shape{5, 1, 8, 9} << "1, 0, :, :" << noAxis;
        QTest::newRow("channels first") << Shape{5, 3, 8, 9} << "1, :, :, :" << 1;
        QTest::newRow("channels last") << Shape{5, 3, 9, 3} << "1, :, :, :" << 3;
    }

    void anImageOpensAsItsThumbnailLies() {
        QFETCH(Shape, shape);
        QFETCH(QString, slice);
        QFETCH(int, channelAxis);
        const Scratch scratch;
        Driver user;
        showSamples(user, writeCounting(scratch, "images.npy", shape), "gallery");
        doubleClickCell(user, "samples", 1);
        QVERIFY(!user.window().error());
        QCOMPARE(user.text("slice"), slice);
        QCOMPARE(user.canvas().spec().channelAxis, channelAxis);
        QCOMPARE(user.canvas().spec().columnAxis, user.canvas().spec().rowAxis + 1);
    }

    void aSortedTableGivesTheValueUnderThePointer() {
        Driver user;
        user.drop({m_scratch.write("towns.csv", "town,people\nAsh,20\nElm,45\nOak,31\n")});
        user.waitUntilIdle();
        QHeaderView& header = *user.widget<QTableView>("table").horizontalHeader();
        rightClick(user, *header.viewport(), {header.sectionViewportPosition(1) + 10, 8});
        pickEntry(user, "Sort Descending");
        rightClickCell(user, "table", 0, 1);
        QCOMPARE(pickEntry(user, "Copy Value"), "45");
        user.press("F6");
        user.press("Ctrl+A");
        rightClickCell(user, "table", 2, 0);
        QCOMPARE(user.window().samples().selected().size(), 3U);
        QCOMPARE(user.window().samples().current(), (SampleRef{0, 0}));
        QCOMPARE(pickEntry(user, "Copy Value"), "Ash");
    }

    void aCellOfTheConfusionMatrixEditsNoHiddenSelection() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "confusion");
        user.window().samples().select({{0, 1}}, SampleRef{0, 1});
        auto& grid = user.widget<ui::ConfusionGrid>("confusionGrid");
        QVERIFY(
            !rightClick(user, *grid.viewport(), grid.places().rectOf({0, 1}).center()).contains("Exclude"));
        pickEntry(user, "Show 6 Samples");
        QCOMPARE(shownCount(user), 6);
    }

    void aFindingAndAFeatureOfferTheirOwnActions() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "gallery", 4, 12); // Four images, three times each.
        user.run("audit");
        auto& findings = user.widget<QTreeWidget>("findings");
        const QTreeWidgetItem* copies = findings.findItems("Identical samples", Qt::MatchExactly).at(0);
        findings.scrollToItem(copies);
        rightClick(user, *findings.viewport(), findings.visualItemRect(copies).center());
        pickEntry(user, "Keep one of each group");
        QVERIFY(user.label("auditDetail").endsWith("Excluded 8 samples."));

        showSamples(user, fixture("twml/sparse.bin"), "record", "records/0/1");
        rightClickCell(user, "recordValues", 0);
        QCOMPARE(pickEntry(user, "Copy Name"), "1");
        rightClickCell(user, "recordValues", 0);
        pickEntry(user, "Open Feature");
        QVERIFY(user.view() != "Record");
    }

    void aRowOfTheTreeClosesItsOwnSource() {
        const Scratch scratch;
        Driver user;
        writeCounting(scratch, "model/group/a.npy", {3});
        writeCounting(scratch, "model/group/b.npy", {3});
        writeCounting(scratch, "model/top.npy", {3});
        user.drop({scratch.path("model")});
        user.drop({writeCounting(scratch, "other.npy", {4})});
        user.waitUntilIdle();
        auto& tree = user.widget<QTreeView>("tree");
        const QPoint group = tree.visualRect(tree.model()->index(0, 0, tree.model()->index(0, 0))).center();
        rightClick(user, *tree.viewport(), group);
        QCOMPARE(pickEntry(user, "Copy Name"), "group");
        QVERIFY(user.window().shown().location.text().ends_with("other.npy"));
        rightClick(user, *tree.viewport(), group);
        pickEntry(user, "Close Source");
        QCOMPARE(user.window().sources().all().size(), 1U);
        QVERIFY(user.window().sources().find(scratch.path("other.npy")));
    }

    void theOverviewAndTheComparisonLeadToTheirCells() {
        const Scratch scratch;
        const auto write = [&](const std::string& folder, double spike) {
            writeCounting(scratch, folder + "/a.npy", {40, 40});
            writeNpy(scratch, folder + "/b.npy", DType::Float64, {30, 30},
                     [=](int64_t i) { return i == 95 ? spike : 0.0; });
            return scratch.path(folder);
        };
        Driver user;
        user.drop({write("old", 0.123456789)});
        user.press("F4");
        user.waitUntilIdle();
        constexpr int maxColumn = 5;
        rightClickCell(user, "overviewTable", 1, maxColumn);
        QCOMPARE(pickEntry(user, "Copy Value"), "0.123456789");
        user.clickInTree("a");
        doubleClickCell(user, "overviewTable", 1, maxColumn);
        user.waitUntilIdle();
        QCOMPARE(user.canvas().chosenCell(), (CellRect{3, 5, 1, 1}));
        user.press("F4");

        user.drop({write("new", 2)});
        user.press("Ctrl+Shift+D");
        user.waitUntilIdle();
        rightClickCell(user, "diffTable", 0, 4);
        QCOMPARE(pickEntry(user, "Copy Value"), "1.876543211");
        QList<ui::Canvas*> panes = user.window().currentView()->findChildren<ui::Canvas*>("canvas");
        panes.removeIf([](const ui::Canvas* pane) { return !pane->isVisible(); });
        panes[0]->fit();
        doubleClickCell(user, "diffTable", 0);
        user.waitUntilIdle();
        QVERIFY(panes[0]->viewport().state().factor > 1);
        rightClick(user, *panes[1], panes[1]->pixelsOf({3, 5, 1, 1}).center().toPoint());
        QCOMPARE(pickEntry(user, "Copy Value"), "2.0");
    }
};

namespace {
const bool hasContextMenuTest = addSuite<ContextMenuTest>();
}

} // namespace tg::test

#include "context_menu_test.moc"
