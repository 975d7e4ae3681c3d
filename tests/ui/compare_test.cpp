#include "tests/support/model.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/compare/diff_model.h"
#include "ui/features/compare/pane.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QFileDialog>
#include <QTableView>
#include <QTest>

namespace tg::test {

/// A source that gives the very pointers that it was made of, as a reload does for unchanged files.
class GivenArrays final : public Source {
public:
    explicit GivenArrays(std::vector<ArrayPtr> arrays) : m_arrays(std::move(arrays)) {}

    std::string format() const override { return "test"; }
    Page children(const std::string&, int64_t, int64_t, Job&) const override { return {}; }
    ArrayPtr find(const std::string&, Job&) const override { return nullptr; }
    void forEachArray(Job&, const std::function<bool(const ArrayPtr&)>& visit) const override {
        std::ranges::for_each(m_arrays, visit);
    }

private:
    std::vector<ArrayPtr> m_arrays;
};

class CompareTest : public QObject {
    Q_OBJECT

    /// Two folders, in which "module.moved" has a spike at [1, 2, 3], where "moved" has 0.
    static void writeCheckpoints(const Scratch& scratch) {
        writeCounting(scratch, "a/kept.npy", {4, 5});
        writeCounting(scratch, "b/module.kept.npy", {4, 5});
        writeCounting(scratch, "a/longer.npy", {7});
        writeCounting(scratch, "b/longer.npy", {9});
        writeNpy(scratch, "a/moved.npy", DType::Float32, {2, 8, 8},
                 [](int64_t i) { return i % 8 == 0 ? -1.0F : 0.0F; });
        writeSpike(scratch, 7);
    }

    static void writeSpike(const Scratch& scratch, float spike) {
        writeNpy(scratch, "b/module.moved.npy", DType::Float32, {2, 8, 8}, [&](int64_t i) {
            return i == 64 + 19 ? spike : i % 8 == 0 ? -1.0F : 0.0F;
        });
    }

    static void compare(Driver& driver, const std::string& a, const std::string& b) {
        driver.drop({a, b});
        driver.waitUntilIdle();
        driver.press("Ctrl+Shift+D");
        driver.waitUntilIdle();
    }

    static QStringList column(Driver& driver, int number) {
        const QAbstractItemModel& model = *driver.widget<QTableView>("diffTable").model();
        QStringList cells;
        for (int row = 0; row < model.rowCount(); ++row)
            cells << model.index(row, number).data().toString();
        return cells;
    }

    static ui::View& viewIn(Driver& driver, const QString& pane) {
        return *driver.widget<ui::Pane>(pane).view();
    }

    /// Of the last cell, which is 0 on both sides.
    static QColor cornerOf(Driver& driver, const QString& pane) {
        auto& canvas = *viewIn(driver, pane).findChild<ui::Canvas*>();
        return canvas.grab().toImage().pixelColor(canvas.area().bottomRight().toPoint() - QPoint(4, 4));
    }

    static QString copiedFrom(Driver& driver, const QString& pane) {
        viewIn(driver, pane).setFocus();
        driver.press("Ctrl+C");
        driver.waitUntilIdle();
        return QApplication::clipboard()->text();
    }

private Q_SLOTS:
    void aNanOnOneSideIsNoDifferenceOfZero() {
        const Scratch scratch;
        const auto write = [&](const std::string& name, float first) {
            return writeNpy(scratch, name, DType::Float32, {50, 50},
                            [=](int64_t i) { return i == 0 ? first : 1.0F; });
        };
        Driver driver;
        // The source that was opened last has neither the name nor the format of the others.
        driver.drop({write("good.npy", 1)});
        driver.drop({write("bad.npy", NAN)});
        driver.drop({scratch.write("notes.csv", "x,y\n1,2\n")});
        driver.window().showSource(scratch.path("good.npy"));
        driver.waitUntilIdle();
        driver.run("compareSources");
        QCOMPARE(column(driver, ui::DiffModel::Share), QStringList{"< 0.1 %"});
        QCOMPARE(column(driver, ui::DiffModel::MaxAbsolute), QStringList{"not finite"});
        QCOMPARE(column(driver, ui::DiffModel::Rmse), QStringList{""});
    }

    void pairsSortsAndFollowsAReload() {
        const Scratch scratch;
        writeCheckpoints(scratch);
        Driver driver;
        compare(driver, scratch.path("a"), scratch.path("b"));
        const QAbstractItemModelTester tester(driver.widget<QTableView>("diffTable").model());
        driver.click("byName");
        driver.waitUntilIdle();
        QCOMPARE(driver.label("diffSummary"), "1 reshaped, 2 only in A, 2 only in B");
        driver.window().showSource(scratch.path("a"), ui::ShowArray{"kept"});
        driver.waitUntilIdle();
        driver.click("suggestedPrefix");
        driver.waitUntilIdle();
        QCOMPARE(driver.text("prefixes"), "module.");
        QCOMPARE(column(driver, ui::DiffModel::Name), QStringList({"moved", "longer", "kept"}));
        QCOMPARE(column(driver, ui::DiffModel::MaxAbsolute), QStringList({"7", "", "0"}));
        QCOMPARE(driver.window().shown().array->name, "moved");
        QCOMPARE(driver.view(), "Compare");

        driver.type("slice", "1");
        driver.waitUntilIdle();
        for (const char* pane : {"paneA", "paneB"})
            QCOMPARE(viewIn(driver, pane).scale(), (ColourScale{.low = -1, .high = 7}));
        QCOMPARE(viewIn(driver, "paneDifference").scale(), (ColourScale{ColourMap::BlueRed, false, -7, 7}));
        QCOMPARE(cornerOf(driver, "paneB"), cornerOf(driver, "paneA"));
        viewIn(driver, "paneB").setDisplay({.zoom = ui::Zoom{2, 1, 1}});
        for (const char* pane : {"paneA", "paneDifference"})
            QCOMPARE(viewIn(driver, pane).display().zoom, (ui::Zoom{2, 1, 1}));

        writeSpike(scratch, 9);
        driver.window().sources().open(scratch.path("b"));
        driver.waitUntilIdle();
        QCOMPARE(column(driver, ui::DiffModel::MaxAbsolute)[0], "9");
        QCOMPARE(viewIn(driver, "paneB").scale(), (ColourScale{.low = -1, .high = 9}));
        QCOMPARE(viewIn(driver, "paneB").display().zoom, (ui::Zoom{2, 1, 1}));

        driver.press("F6"); // In the slice's box, F is a letter.
        driver.press("F");
        driver.waitUntilIdle();
        const ui::Pane& b = driver.widget<ui::Pane>("paneB");
        QTRY_COMPARE(b.geometry(), driver.widget<ui::Pane>("paneA").geometry());
        QVERIFY(b.isAncestorOf(b.parentWidget()->childAt(b.geometry().center())));
        driver.press("F");
        QVERIFY(!b.isAncestorOf(b.parentWidget()->childAt(b.geometry().center())));

        driver.widget<QTableView>("diffTable").sortByColumn(ui::DiffModel::MaxAbsolute, Qt::AscendingOrder);
        QCOMPARE(column(driver, ui::DiffModel::Name), QStringList({"kept", "moved", "longer"}));
        QCOMPARE(driver.widget<QTableView>("diffTable").currentIndex().row(), 1);
        driver.widget<QTableView>("diffTable").selectRow(2);
        driver.waitUntilIdle();
        QCOMPARE(driver.label("paneDifferenceMessage"), "The shapes (7,) and (9,) differ.");
        driver.type("atol", "9");
        driver.waitUntilIdle();
        QCOMPARE(driver.label("diffSummary"), "1 reshaped, 2 same");

        driver.click("endComparison");
        driver.waitUntilIdle();
        QCOMPARE(driver.view(), "Line");
        QVERIFY(driver.window().findChild<QDockWidget*>("inspectorPanel")->isVisible());
    }

    void subtractsIntegersExactlyAndTreatsBothAlike() {
        const Scratch scratch;
        const auto write = [&](const char* name, int64_t step) {
            return writeNpy(scratch, name, DType::Int64, {2, 2, 2},
                            [&](int64_t i) { return (int64_t{1} << 60) + i * step; });
        };
        Driver driver;
        compare(driver, write("a.npy", 3), write("b.npy", 2));
        QCOMPARE(copiedFrom(driver, "paneDifference").simplified(), "0 1 2 3");
        const ui::ShowAs request{
            .slice = ":, :, :",
            .axes = {{ui::AxisRole::Reduced}, {ui::AxisRole::Rows}, {ui::AxisRole::Columns}},
            .reduction = Reduction::Sum};
        driver.window().showSource(driver.window().shown().location, request);
        driver.waitUntilIdle();
        QCOMPARE(copiedFrom(driver, "paneDifference").simplified(), "4 6 8 10");

        driver.press("Ctrl+Shift+C");
        driver.waitUntilIdle();
        QVERIFY(QApplication::clipboard()->text().endsWith(
            "array = np.load(path, mmap_mode=\"r\")\narray = np.sum(array, axis=(0,))\n"));
    }

    void roundsADifferenceThatNoIntegerHolds() {
        const Scratch scratch;
        Driver driver;
        compare(driver, writeNpy(scratch, "a.npy", DType::UInt64, {3}, [](int64_t) { return UINT64_MAX; }),
                writeNpy(scratch, "b.npy", DType::Int8, {3}, [](int64_t) { return int8_t{-2}; }));
        QCOMPARE(column(driver, ui::DiffModel::MaxAbsolute), QStringList{"18446744073709551617"});
        const auto& table = driver.widget<QTableView>("diffTable");
        QVERIFY(table.columnWidth(ui::DiffModel::MaxAbsolute) >=
                table.sizeHintForIndex(table.model()->index(0, ui::DiffModel::MaxAbsolute)).width());
        driver.waitUntil([&] { return driver.label("paneDifferenceTitle") == "A − B · rounded"; },
                         "rounding");
    }

    void hasOneButtonForTheProfilesOfAllPanes() {
        const Scratch scratch;
        Driver driver;
        compare(driver, writeCounting(scratch, "a.npy", {4, 5}), writeCounting(scratch, "b.npy", {4, 5}));
        const auto inSight = [&](const char* name) {
            return std::ranges::count_if(driver.window().findChildren<QWidget*>(), [&](const QWidget* each) {
                return each->isVisible() && (each->objectName() == name || each->property("text") == name);
            });
        };
        QCOMPARE(inSight("Profile"), 1);
        driver.click("profile");
        QCOMPARE(inSight("rowProfile"), 3);
        driver.press("Ctrl+Shift+P");
        QCOMPARE(inSight("rowProfile"), 0);
    }

    void showsRenamedAndTransposedArraysAligned() {
        const Scratch scratch;
        writeCounting(scratch, "a/=w.npy", {2, 4});
        writeNpy(scratch, "b/turned.npy", DType::Float32, {4, 2},
                 [](int64_t i) { return std::array{0.F, 4.F, 1.F, 5.F, 2.F, 6.F, 3.F, 7.F}[i]; });
        writeCounting(scratch, "b/copy.npy", {2, 4});
        writeNpy(scratch, "a/bias.npy", DType::Float32, {2}, [](int64_t) { return 5.0F; });
        writeNpy(scratch, "b/bias.npy", DType::Float32, {2}, [](int64_t) { return 2.0F; });
        Driver driver;
        compare(driver, scratch.path("a"), scratch.path("b"));
        auto& table = driver.widget<QTableView>("diffTable");
        const QAbstractItemModelTester tester(table.model());
        QCOMPARE(driver.label("diffSummary"),
                 "1 changed, 1 transposed, 1 renamed; 2 paired by values; 1 compared with B transposed");
        table.sortByColumn(ui::DiffModel::RelativeL2, Qt::AscendingOrder);
        QCOMPARE(column(driver, ui::DiffModel::Name), QStringList({"=w", "turned", "bias"}));
        QCOMPARE(column(driver, ui::DiffModel::Rmse), QStringList({"0", "0", "3"}));
        QCOMPARE(column(driver, ui::DiffModel::RelativeL2), QStringList({"0", "0", "1.5"}));
        QVERIFY(column(driver, ui::DiffModel::Remark)[0].contains("paired by values with 'copy'"));
        for (const auto& [row, title] : {std::pair(0, "B · copy · b"), {1, "B · transposed · turned · b"}}) {
            table.selectRow(row);
            driver.waitUntilIdle();
            QCOMPARE(driver.label("paneBTitle"), title);
            QCOMPARE(copiedFrom(driver, "paneB"), copiedFrom(driver, "paneA"));
        }

        driver.trigger("exportComparison");
        auto& dialog = driver.widget<QFileDialog>({});
        Q_EMIT dialog.fileSelected(QString::fromStdString(scratch.path("out.csv")));
        dialog.close();
        driver.waitUntilIdle();
        const QStringList lines = QString::fromStdString(readFile(scratch.path("out.csv"))).split(u'\n');
        QVERIFY(lines[1].startsWith("'=w,renamed,values,,"));
        QVERIFY(lines[2].startsWith("turned,transposed,values,\"(1, 0)\","));
        QVERIFY(lines[3].endsWith(",2,0,3.0,1.5,1.0,3.0,1.5,"));

        driver.click("byName");
        driver.waitUntilIdle();
        QCOMPARE(driver.label("diffSummary"), "1 changed, 1 only in A, 2 only in B");
    }

    void readsOnlyWhatAReloadHasChanged() {
        const auto counted = [](const char* name, float first) {
            const Block values =
                blockOf<float>(DType::Float32, {3, 3}, {first, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5});
            const auto bytes = std::make_shared<CountingSource>(values.data);
            Array array = packedArray(DType::Float32, values.shape, bytes);
            array.name = name;
            return std::pair(ArrayPtr(std::make_shared<Array>(array)), bytes);
        };
        const auto [kept, keptBytes] = counted("kept", 2);
        ui::JobRunner jobs({.threads = 2});
        ui::OpenSources sources(jobs);
        ui::Comparer comparer(jobs, sources);
        const auto supply = [&](const char* location, const std::vector<ArrayPtr>& arrays) {
            sources.supply(Location(location),
                           [arrays](Job&) { return std::make_shared<GivenArrays>(arrays); });
        };
        supply(":/python//a", {counted("kept", 0).first, counted("moved", 0).first});
        supply(":/python//b", {kept, counted("moved", 0).first});
        comparer.start({{{{sources.all().front().location}, {sources.all().back().location}}}});
        QTRY_COMPARE(comparer.tally().text(), "1 changed, 1 same");
        const int64_t reads = keptBytes->reads;
        supply(":/python//b", {kept, counted("moved", 1).first});
        QTRY_COMPARE(comparer.tally().text(), "2 changed");
        QCOMPARE(comparer.results()[0].difference->maxAbsolute, 2);
        QCOMPARE(keptBytes->reads.load(), reads);

        ui::CompareRequest looser = comparer.request();
        looser.tolerance.absolute = 2;
        comparer.start(looser);
        QTRY_COMPARE(comparer.tally().text(), "2 same");
    }

    void comparesTwoArraysOfOneSource() {
        const Scratch scratch;
        writeCheckpoints(scratch);
        Driver driver;
        driver.window().showSource(scratch.path(), ui::ShowArray{"a/moved"});
        driver.waitUntilIdle();
        driver.press("Ctrl+Shift+A");
        driver.waitUntilIdle();
        QTest::keyClicks(QApplication::focusWidget(), "b/module.moved");
        QTest::keyClick(&driver.widget<QWidget>("arrayB"), Qt::Key_Return);
        driver.waitUntilIdle();
        QCOMPARE(column(driver, ui::DiffModel::Differing), QStringList{"1"});
        QCOMPARE(driver.label("paneBTitle"), "B · b/module.moved");
    }
};

const bool compareRegistered = addSuite<CompareTest>();

} // namespace tg::test

#include "compare_test.moc"
