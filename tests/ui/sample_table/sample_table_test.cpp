#include "core/engine/computed_layout.h"
#include "core/formats/support/table_listing.h"
#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/state/samples/sample_runs.h"
#include "ui/views/table/cell_grid.h"
#include "ui/views/view.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QHeaderView>
#include <QScrollBar>
#include <QTabBar>
#include <QTest>
#include <QToolButton>

#include <thread>

namespace tg::test {
namespace {

template <typename ValueAt>
Array columnOf(const std::string& name, DType dtype, const Shape& shape, ValueAt valueAt) {
    Block block = Block::allocate(dtype, shape);
    for (int64_t position = 0; auto& value : block.writable<decltype(valueAt(0))>())
        value = valueAt(position++);
    return *arrayOf(name, block);
}

/// Each image is of one grey, which is 10 times its index, but for a white corner. Sample 2 is the mistake.
Listing digits() {
    Array labels = columnOf("labels", DType::Int64, {20}, [](int64_t i) { return i % 2; });
    labels.categories = std::make_shared<Categories>(Categories{{0, "even"}, {1, "odd"}});
    const auto grey = [](int64_t i) { return static_cast<uint8_t>(i % 784 == 27 ? 255 : i / 784 * 10); };
    return {"made",
            {columnOf("a_list", DType::Int64, {20, 3}, [](int64_t i) { return i; }),
             columnOf("images", DType::UInt8, {20, 28, 28}, grey), labels,
             columnOf("pred", DType::Int64, {20}, [](int64_t i) { return i == 2 ? 1 : i % 2; })}};
}

} // namespace

class SampleTableTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    /// Row i has the size 37 i mod `rows`, so each size occurs once.
    std::string sizesFile(int64_t rows = 100) {
        std::string text = "name,size\n";
        for (int64_t row = 0; row < rows; ++row)
            text += fmt::format("n{},{}\n", row, row * 37 % rows);
        return m_scratch.write(fmt::format("sizes{}.csv", rows), text);
    }

    void showListed(Driver& user, Listing listing, const std::string& name, const QString& view = {}) {
        user.drop({writeCounting(m_scratch, "stand-in.npy", {2})});
        const Location location = user.window().shown().location;
        listing.arrays.push_back(columnOf("data", DType::Float32, {2}, [](int64_t) { return 0.F; }));
        user.window().sources().replace(location, listedSource(std::move(listing)));
        user.waitUntilDrawn();
        user.window().showSource(location, ui::ShowArray{name, view});
        user.waitUntilDrawn();
    }

    static ui::CellGrid& grid(Driver& user) { return user.widget<ui::CellGrid>("table"); }
    static QVariant cell(Driver& user, int row, int column, int role = Qt::DisplayRole) {
        return grid(user).model()->index(row, column).data(role);
    }
    static QString heading(Driver& user, int row) {
        return grid(user).model()->headerData(row, Qt::Vertical).toString();
    }
    static QString topRow(Driver& user) { return heading(user, grid(user).rowAt(3)); }
    static QString figures(Driver& user, int column) {
        user.waitUntilIdle();
        return grid(user)
            .model()
            ->headerData(column, Qt::Horizontal, Qt::AccessibleDescriptionRole)
            .toString();
    }
    static QPoint centreOf(Driver& user, int row, int column) {
        return grid(user).visualRect(grid(user).model()->index(row, column)).center();
    }
    static void clickCell(Driver& user, int row, int column, Qt::KeyboardModifiers modifiers = {}) {
        QTest::mouseClick(grid(user).viewport(), Qt::LeftButton, modifiers, centreOf(user, row, column));
        user.waitUntilDrawn();
    }
    static void clickHeading(Driver& user, int column, Qt::KeyboardModifiers modifiers = {}) {
        QTest::mouseClick(grid(user).horizontalHeader()->viewport(), Qt::LeftButton, modifiers,
                          {centreOf(user, 0, column).x(), 8});
        user.waitUntilDrawn();
    }
    static void filter(Driver& user, const std::string& where) {
        user.window().samples().change([&](ui::SampleChoice& choice) { choice.rows.where = where; });
        user.waitUntilDrawn();
    }
    static QList<int64_t> selected(Driver& user) {
        QList<int64_t> indices;
        for (const SampleRef& sample : user.window().samples().selected())
            indices << sample.index;
        return indices;
    }
    static QString copied(Driver& user, const QString& keys = "Ctrl+C") {
        QApplication::clipboard()->clear();
        grid(user).setFocus();
        user.press(keys);
        return QApplication::clipboard()->text();
    }
    static QStringList tabs(Driver& user) {
        const auto& bar = user.widget<QTabBar>("views");
        QStringList titles;
        for (int tab = 0; tab < bar.count(); ++tab) {
            if (bar.isTabVisible(tab))
                titles << bar.tabText(tab);
        }
        return titles;
    }

private Q_SLOTS:
    void aHeadingSortsUpDownAndNot() {
        Driver user;
        user.drop({sizesFile()});
        QCOMPARE(user.window().currentView()->traits().id, "samples");
        const QAbstractItemModelTester tester(grid(user).model());
        clickHeading(user, 1);
        QCOMPARE(heading(user, 1) + cell(user, 1, 0).toString() + cell(user, 1, 1).toString(), "73n731");
        QVERIFY(figures(user, 1).endsWith("Sorted, ascending"));
        clickHeading(user, 1);
        QCOMPARE(heading(user, 0) + cell(user, 0, 1).toString(), "2799");
        QVERIFY(figures(user, 1).endsWith("Sorted, descending"));
        clickHeading(user, 1);
        QCOMPARE(heading(user, 1), "1");
        QVERIFY(!figures(user, 1).contains("Sorted") && selected(user).isEmpty());

        filter(user, "size < 3");
        QCOMPARE(grid(user).model()->rowCount(), 3);
        QVERIFY(figures(user, 1).contains("\n3 rows\nmissing: 0 (0 %)\nmin: 0\nmax: 2\n"));
        filter(user, "size < 0");
        QCOMPARE(grid(user).model()->rowCount(), 0);
        QCOMPARE(copied(user), "");
        QCOMPARE((unnamedControls(user.window()) + controlsBeyondTab(user.window())).join(u'\n'), "");
    }

    void theSelectionIsTheSessions() {
        Driver user;
        user.drop({sizesFile()});
        clickHeading(user, 1); // The rows are now 0, 73, 46, 19, 92, 65 and so on.
        clickCell(user, 1, 1);
        clickCell(user, 3, 1, Qt::ShiftModifier);
        QCOMPARE(selected(user), (QList<int64_t>{19, 46, 73}));
        QCOMPARE(user.window().samples().current()->index, 19);
        QCOMPARE(copied(user), "1\n2\n3\n");
        user.waitUntilIdle();
        QVERIFY(user.label("selectionSummary").startsWith("3 values · min 1 · max 3"));
        clickCell(user, 2, 0, Qt::ControlModifier);
        clickCell(user, 5, 0, Qt::ControlModifier);
        QCOMPARE(copied(user), "n73\t1\nn19\t3\nn65\t5\n");
        user.press("Alt+Up");
        user.press("Space");
        QCOMPARE(selected(user), (QList<int64_t>{19, 65, 73, 92}));
        user.press("Esc");
        QVERIFY(selected(user).isEmpty());

        QTest::mousePress(grid(user).viewport(), Qt::LeftButton, {}, centreOf(user, 0, 0));
        QTest::mouseMove(grid(user).viewport(), centreOf(user, 2, 1));
        QTest::mouseRelease(grid(user).viewport(), Qt::LeftButton, {}, centreOf(user, 2, 1));
        QCOMPARE(selected(user), (QList<int64_t>{0, 46, 73}));
        clickHeading(user, 1);
        QCOMPARE(copied(user), "n46\t2\nn73\t1\nn0\t0\n");

        user.window().samples().select({{0, 27}, {0, 19}}, SampleRef{0, 19});
        user.waitUntilDrawn();
        QCOMPARE(copied(user), "n27\t99\nn19\t3\n");
        QCOMPARE(grid(user).currentCell().row, 96);
        QVERIFY(grid(user).inSight().contains(96, 0));
        const QRgb highlight = grid(user).palette().color(QPalette::Highlight).rgb();
        QCOMPARE(grid(user).viewport()->grab().toImage().pixel(centreOf(user, 96, 1)), highlight);
        user.press("Ctrl+A");
        QCOMPARE(selected(user).size(), 100);
    }

    void exportAndScriptsTakeWhatIsOnScreen() {
        Driver user;
        user.drop({sizesFile()});
        filter(user, "size < 4");
        clickHeading(user, 1);
        user.exportTo(m_scratch.path("shown.csv"), "Table on screen");
        QCOMPARE(readFile(m_scratch.path("shown.csv")), "name,size\nn0,0\nn73,1\nn46,2\nn19,3\n");
        QCOMPARE(copied(user, "Ctrl+Shift+C"), "");
        QVERIFY(user.banner().contains("one column"));
        clickCell(user, 1, 1);
        clickCell(user, 2, 1, Qt::ShiftModifier);
        user.exportTo(m_scratch.path("part.csv"), "Selection");
        QCOMPARE(readFile(m_scratch.path("part.csv")), "size\n1\n2\n");
        const QString script = copied(user, "Ctrl+Shift+C");
        QVERIFY2(script.contains("size") && script.contains("np.r_[\n    73, 46,\n]"), qPrintable(script));

        user.press("Ctrl+G");
        QVERIFY(user.widget<QLineEdit>("rowNumber").hasFocus());
        user.type("rowNumber", "19");
        QCOMPARE(grid(user).currentCell().row, 3);
        user.type("rowNumber", "1");
        QCOMPARE(selected(user), QList<int64_t>{19});
    }

    void itKeepsItsPlaceUntilTheOrderChanges() {
        Driver user;
        user.drop({sizesFile(10'000)});
        clickHeading(user, 1);
        user.type("rowNumber", "100");
        user.widget<QScrollBar>("rowBar").setValue(7000);
        user.waitUntilDrawn();
        const QString top = topRow(user);
        QCOMPARE(top.toLongLong() * 37 % 10'000, 7000);
        user.window().samples().setEdits(
            user.window().shown().location,
            std::make_shared<Edits>(Edits{{"table", {{top.toLongLong(), {true}}}}}));
        user.waitUntilIdle();
        QCOMPARE(topRow(user), top);
        QVERIFY(cell(user, grid(user).rowAt(3), 0, Qt::FontRole).value<QFont>().strikeOut());
        QCOMPARE(grid(user).selectedCells(), (CellRect{3700, 0, 1, 1}));
        user.press("F5");
        user.waitUntilIdle();
        QCOMPARE(topRow(user), top);
        user.clickTab("Values");
        user.clickTab("Table");
        QCOMPARE(topRow(user), top);
        clickHeading(user, 0);
        QCOMPARE(topRow(user), "0");
    }

    void imagesHaveThumbnailsAndMistakesAreMarked() {
        Driver user;
        showListed(user, digits(), "images", "samples");
        const QAbstractItemModelTester tester(grid(user).model());
        const auto thumbnail = [&](int row) {
            return cell(user, row, 0, Qt::DecorationRole).value<QImage>();
        };
        QCOMPARE(thumbnail(3).size(), QSize(56, 56));
        QCOMPARE(thumbnail(3).pixel(0, 55), qRgb(30, 30, 30));
        QCOMPARE(thumbnail(3).pixel(55, 0), qRgb(255, 255, 255));
        QCOMPARE(cell(user, 2, 1).toString() + cell(user, 2, 2).toString(), "0 even1 odd");
        QVERIFY(cell(user, 2, 2, Qt::FontRole).value<QFont>().bold());
        QVERIFY(!cell(user, 3, 2, Qt::FontRole).value<QFont>().bold());
        clickHeading(user, 0);
        QVERIFY(!user.window().samples().choice().rows.sortBy);
        clickHeading(user, 1);
        user.window().samples().change([](ui::SampleChoice& choice) { choice.limits = {0, 60}; });
        user.waitUntilDrawn();
        QCOMPARE(heading(user, 3), "6");
        QCOMPARE(thumbnail(3).pixel(0, 55), qRgb(255, 255, 255));
        QCOMPARE(thumbnail(1).pixel(0, 55), qRgb(85, 85, 85));
    }

    void aFindingHasItsNotesAndTellsOfOtherSplits() {
        Listing listing{"made"};
        for (const char* split : {"train/", "test/"}) {
            for (Array array : digits().arrays) {
                array.name.insert(0, split);
                listing.arrays.push_back(std::move(array));
            }
        }
        Driver user;
        showListed(user, listing, "test/images", "samples");
        ui::SampleSession& session = user.window().samples();
        Job job(user.window().jobs().runtime());
        const Dataset both = loadDataset(session.content()->pairs, job);
        const size_t own = both.splits[0].split == "test" ? 0 : 1;
        const auto note = [](const std::string& split, int64_t index) {
            return QString::fromStdString(fmt::format("{} {}", split, index));
        };
        session.showFinding(both, {{own, 7}, {1 - own, 1}, {own, 4}, {1 - own, 2}}, {"Twins", note});
        user.waitUntilDrawn();
        user.clickTab("Table");
        QCOMPARE(grid(user).model()->rowCount(), 2);
        QCOMPARE(cell(user, 1, 0).toString(), "test 4");
        QCOMPARE(user.label("unlistedSamples"), "2 samples of other splits are not listed");
    }

    void aRemoteTableIsReadOnlyAsFarAsItIsSeen() {
        constexpr int64_t rows = 400'000;
        const auto bytes = std::make_shared<CountingSource>(Bytes::from(repeated("\1", 8 * rows)),
                                                            ReadHints{.remote = true});
        Array far = packedArray(DType::Int64, {rows}, bytes);
        far.name = "label";
        const Array near = columnOf("key", DType::Int64, {rows}, [](int64_t i) { return i * 7919 % rows; });
        Driver user;
        showListed(user,
                   {.format = "made", .derived = {tableOfColumns("table", rows, std::vector{near, far}, 0)}},
                   "table");
        QCOMPARE(user.window().currentView()->traits().id, "samples");
        QVERIFY(figures(user, 1).contains("A sample: "));
        clickHeading(user, 0);
        filter(user, "key >= 1000");
        QCOMPARE(cell(user, 2, 0).toString(), "1002");
        QVERIFY(figures(user, 1).contains(QRegularExpression("A sample: \\d+ of 399,000 rows")));
        QVERIFY2(bytes->bytesRead < 64 * KiB, qPrintable(QString::number(bytes->bytesRead)));
        user.click("countAll");
        QVERIFY(figures(user, 1).contains("\n399,000 rows\n"));
    }

    void theFirstRowsDoNotWaitForTheLabels() {
        const auto isReleased = std::make_shared<std::atomic<bool>>(false);
        std::vector<Array> columns;
        for (int column = 0; column < 60; ++column)
            columns.push_back(
                columnOf(fmt::format("c{}", column), DType::Int64, {9}, [](int64_t i) { return i * i; }));
        const auto late = [isReleased, like = columns[0]](const Box& box, Job& job) {
            for (; !*isReleased; std::this_thread::sleep_for(std::chrono::milliseconds(1)))
                job.checkCancelled();
            return readBox(like, box, job);
        };
        columns.back().name = "label";
        columns.back().layout = computedLayout(sampleGrid({9}, 9), {{}, 8, late});
        Driver user;
        showListed(user, {.format = "made", .derived = {tableOfColumns("table", 9, columns, 0)}}, "data");
        user.window().showSource(user.window().shown().location, ui::ShowArray{"table"});
        user.waitUntil([&] { return user.view() == "Table" && cell(user, 3, 0) == "9"; }, "the first rows");
        QTest::mouseClick(grid(user).viewport(), Qt::LeftButton, {}, centreOf(user, 3, 0));
        QVERIFY(!user.window().samples().content());
        *isReleased = true;
        user.waitUntilDrawn();
        QCOMPARE(selected(user), QList<int64_t>{3});
    }

    void aWideRemoteTableIsReadNoFurtherThanItsValuesAre() {
        const auto columnsRead = [&](const QString& view) {
            std::vector<std::shared_ptr<CountingSource>> sources;
            std::vector<Array> columns;
            for (int column = 0; column < 40; ++column) {
                sources.push_back(std::make_shared<CountingSource>(Bytes::from(repeated("\1", 8000)),
                                                                   ReadHints{.remote = true}));
                columns.push_back(packedArray(DType::Int64, {1000}, sources.back()));
                columns.back().name = fmt::format("c{}", column);
            }
            Driver user;
            showListed(user, {.format = "made", .derived = {tableOfColumns("table", 1000, columns, 0)}},
                       "table", view);
            user.waitUntilIdle();
            return std::ranges::count_if(sources, [](const auto& each) { return each->reads > 0; });
        };
        const auto ours = columnsRead("samples");
        // The edges of the two differ by a few pixels, which may bring one more column into sight.
        QVERIFY2(ours <= columnsRead("table") + 1, qPrintable(QString::number(ours)));
    }

    void slicesAndLargeTablesGetTheOtherView() {
        Driver user;
        const std::string path = sizesFile();
        for (const ui::ShowAs& flags :
             {ui::ShowAs{.slice = ":"}, ui::ShowAs{.slice = "5:9"}, ui::ShowAs{.view = "table"},
              ui::ShowAs{.display = {.selection = CellRect{0, 0, 1, 1}}}}) {
            user.window().showSource(path, flags);
            user.waitUntilDrawn();
            QCOMPARE(user.view(), "Values");
        }
        constexpr int64_t rows = ui::mostSamples + 1;
        const Array same{
            .name = "a", .shape = {rows}, .layout = Strided{memorySource(Bytes::from("\1")), 0, {0}}};
        showListed(user, {.format = "made", .derived = {tableOfColumns("table", rows, std::vector{same}, 0)}},
                   "table");
        QCOMPARE(user.view(), "Table");
        QCOMPARE(user.window().currentView()->traits().id, "table");
        QVERIFY(user.label("tableCaption").contains("stop at 5,000,000 rows; tensorglass-cli samples"));
    }

    void tabsAreNamedAndOrderedForTheArray() {
        Driver user;
        user.window().resize(1366, 768);
        showListed(user, digits(), "images");
        QCOMPARE(tabs(user).first(2), (QStringList{"Gallery", "Table"}));
        QCOMPARE(tabs(user).last(4), (QStringList{"Heatmap", "Image", "Values", "Montage"}));
        for (const QToolButton* arrow : user.widget<QTabBar>("views").findChildren<QToolButton*>())
            QVERIFY(arrow->isHidden());
        user.press("Ctrl+4");
        QCOMPARE(user.view(), "Values");
        user.press("Ctrl+7");
        QCOMPARE(user.view(), "Gallery");

        user.drop({writeCounting(m_scratch, "stack.npy", {5, 8, 8})});
        QCOMPARE(tabs(user).first(4), (QStringList{"Heatmap", "Image", "Table", "Montage"}));
        QVERIFY(!tabs(user).contains("Samples"));
        user.clickTab("Gallery");
        QCOMPARE(tabs(user).indexOf("Samples"), tabs(user).indexOf("Gallery") + 1);
        user.clickTab("Samples");
        QCOMPARE(grid(user).model()->rowCount(), 5);
    }
};

const bool hasSampleTableTest = addSuite<SampleTableTest>();

} // namespace tg::test

#include "sample_table_test.moc"
