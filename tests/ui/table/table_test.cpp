#include "core/engine/computed_layout.h"
#include "core/engine/pictures.h"
#include "core/formats/arrow/arrow.h"
#include "core/formats/support/table_listing.h"
#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/table/cell_grid.h"
#include "ui/views/view.h"

#include <QAbstractItemModelTester>
#include <QBuffer>
#include <QClipboard>
#include <QDialog>
#include <QDockWidget>
#include <QHeaderView>
#include <QScrollBar>
#include <QTabBar>
#include <QTest>

namespace tg::test {
namespace {

/// Each value is its row-major position, and is made only when it is read.
Array countingColumn(const std::string& name, const Shape& shape) {
    const auto count = [strides = rowMajorStrides(shape)](const Box& box, Job&) {
        Block block = Block::allocate(DType::Int64, shapeOf(box));
        for (int64_t position = 0; int64_t & value : block.writable<int64_t>()) {
            const Index at = unravel(position++, block.shape);
            value = 0;
            for (size_t axis = 0; axis < at.size(); ++axis)
                value += box[axis].at(at[axis]) * strides[axis];
        }
        return block;
    };
    std::vector<AxisCuts> grid;
    for (const int64_t length : shape)
        grid.push_back(AxisCuts::every(shape.size() == 1 ? 4096 : 64, length));
    return {
        .name = name, .dtype = DType::Int64, .shape = shape, .layout = computedLayout(grid, {{}, 8, count})};
}

template <typename T>
Array madeColumn(const std::string& name, DType dtype, const Shape& shape, const std::vector<T>& values,
                 const std::vector<uint8_t>& present = {}) {
    const auto blockFrom = [&]<typename U>(DType type, const std::vector<U>& from) {
        Block block = Block::allocate(type, shape);
        std::ranges::copy(from, block.writable<U>().begin());
        return block;
    };
    Array column = *arrayOf(name, blockFrom(dtype, values));
    if (!present.empty())
        column.validity = arrayOf(name, blockFrom(DType::Bool, present));
    return column;
}

Bytes pngOf(QColor colour) {
    QImage image(300, 200, QImage::Format_RGB32);
    image.fill(colour);
    QBuffer file;
    image.save(&file, "PNG");
    return Bytes::from(file.data().toStdString());
}

std::vector<Array> petColumns() {
    const std::string story = repeated("once upon a time ", 300) + "the end";
    Array note = *arrayOf("note", Block::ofStrings({4}, std::array<std::string_view, 4>{"", "x", story, ""}));
    note.validity = madeColumn<uint8_t>("note", DType::Bool, {4}, {}, {1, 0, 1, 1}).validity;
    Array label = madeColumn<int8_t>("label", DType::Int8, {4}, {3, 0, 3, 3});
    label.categories = std::make_shared<Categories>(Categories{{0, "dog"}, {3, "cat"}});
    const std::vector files{pngOf(Qt::red), pngOf(Qt::blue).part(0, 60), pngOf(Qt::green), pngOf(Qt::red)};
    const auto read = [files](std::span<const int64_t> indices, Job&) {
        std::vector<Result<Bytes>> wanted;
        for (const int64_t index : indices)
            wanted.emplace_back(files[index]);
        return wanted;
    };
    return {label, madeColumn<double>("weight", DType::Float64, {4}, {4.5, 1e9, NAN, 2.5}, {1, 0, 1, 1}),
            pictureArray("photo", 4, {read}), note};
}

} // namespace

class TableTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    void showListed(Driver& user, Listing listing, const std::string& name, const QString& view = {}) {
        user.drop({writeCounting(m_scratch, "stand-in.npy", {2})});
        const Location location = user.window().shown().location;
        // The stand-in stays, or the window would draw another array in a view of its own choice.
        listing.arrays.push_back(madeColumn<float>("data", DType::Float32, {2}, {0, 1}));
        user.window().sources().replace(location, listedSource(std::move(listing)));
        user.waitUntilDrawn();
        user.window().showSource(location, ui::ShowArray{name, view});
        user.waitUntilDrawn();
    }

    /// Its columns are not listed, so the window does not scan them.
    void showTable(Driver& user, const std::vector<Array>& columns) {
        showListed(user,
                   {.format = "made", .derived = {tableOfColumns("table", columns[0].shape[0], columns, 0)}},
                   "table", "table");
        grid(user).setFocus();
    }

    static ui::CellGrid& grid(Driver& user) { return user.widget<ui::CellGrid>("table"); }
    static QString current(Driver& user) { return grid(user).currentIndex().data().toString(); }
    static QString topLeft(Driver& user) {
        user.waitUntilDrawn();
        return grid(user).indexAt({3, 3}).data().toString();
    }
    static QString figuresAbove(Driver& user, int column) {
        user.waitUntilIdle();
        return grid(user)
            .model()
            ->headerData(column, Qt::Horizontal, Qt::AccessibleDescriptionRole)
            .toString();
    }
    static bool isCurrentInSight(Driver& user) {
        return grid(user).viewport()->rect().contains(grid(user).visualRect(grid(user).currentIndex()));
    }

private Q_SLOTS:
    void scrollsAndSelectsOverFiveBillionRows() {
        constexpr int64_t rows = 5'000'000'001;
        Driver user;
        showTable(user, {countingColumn("a", {rows}), countingColumn("b", {rows})});
        const QAbstractItemModelTester tester(grid(user).model());
        user.press("Ctrl+End");
        QCOMPARE(current(user), "5000000000");
        QVERIFY(isCurrentInSight(user));
        user.press("Shift+Up");
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "4999999999\n5000000000\n");

        user.press("Ctrl+G");
        user.type("rowNumber", "3,000,000,000");
        QCOMPARE(current(user), "3000000000");
        QVERIFY(isCurrentInSight(user));
        const int64_t first = topLeft(user).toLongLong();
        auto& bar = user.widget<QScrollBar>("rowBar");
        const int page = bar.pageStep();
        for (int step = 0; step < 100; ++step) // Through more than a window.
            QTest::keyClick(&grid(user), Qt::Key_PageDown, Qt::ShiftModifier);
        QCOMPARE(topLeft(user).toLongLong(), first + 100 * page);
        QCOMPARE(grid(user).selectedCells(), (CellRect{3'000'000'000, 1, 100 * page + 1, 1}));
        for (int step = 0; step < 1000; ++step) {
            QWheelEvent wheel({9, 9}, {9, 9}, {}, {0, 120}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
            QApplication::sendEvent(grid(user).viewport(), &wheel);
        }
        bar.triggerAction(QScrollBar::SliderSingleStepAdd);
        QCOMPARE(topLeft(user).toLongLong(), first + 100 * page - 3000 + 1);

        bar.setSliderPosition(bar.maximum() / 4);
        const int64_t quarter = topLeft(user).toLongLong();
        QVERIFY(std::abs(quarter - rows / 4) < 100);
        QTest::mouseClick(grid(user).viewport(), Qt::LeftButton, Qt::ShiftModifier, {3, 3});
        QCOMPARE(user.window().exportChoices().front().request.items.front().slice.box,
                 (Box{{quarter, 1, 3'000'000'001 - quarter}, Range::all(2)}));
        user.press("Ctrl+A");
        QCOMPARE(user.window().currentView()->selection(), (CellRect{0, 0, rows, 2}));
        user.press("Ctrl+Home");
        QCOMPARE(topLeft(user), "0");
        QVERIFY(grid(user).model()->rowCount() <= ui::CellModel::mostRows);
    }

    void aClickBeyondTheLastHeadingSelectsNothing() {
        Driver user;
        showTable(user, {countingColumn("a", {3})});
        auto* cells = &grid(user);
        for (const QHeaderView* header : {cells->horizontalHeader(), cells->verticalHeader()}) {
            QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                              header->rect().bottomRight() - QPoint(3, 3));
            QCOMPARE(std::min(cells->currentCell().row, cells->currentCell().column), 0);
        }
    }

    void findsCellsOfAPlaneThatIsHugeBothWays() {
        Driver user;
        showListed(user, {.format = "made", .derived = {countingColumn("wide", {100'000, 3'000'000'000})}},
                   "wide", "table");
        user.window().showSource(user.window().shown().location,
                                 ui::ShowCell{"wide", {77'777, 2'999'000'001}, "table"});
        user.waitUntilDrawn();
        QCOMPARE(current(user), "233333999000001");
        QVERIFY(isCurrentInSight(user));
        grid(user).setFocus();
        user.press("End");
        QCOMPARE(current(user), "233333999999999");
        QVERIFY(isCurrentInSight(user));
    }

    void rowNumbersAreThoseOfTheArray() {
        Driver user;
        showTable(user, {countingColumn("a", {10'000})});
        user.type("slice", "::-3, :");
        user.type("rowNumber", "-4");
        QCOMPARE(current(user), "9996");
        user.type("rowNumber", "4");
        QCOMPARE(current(user), "9996");
        QVERIFY(
            figuresAbove(user, 0).contains("3,334 rows\nmissing: 0 (0 %)\nmin: 0\nmax: 9999\nmean: 4999.5"));
    }

    void cellsAndHeadersShowTheirTypes() {
        Driver user;
        showTable(user, petColumns());
        const QAbstractItemModel& model = *grid(user).model();
        QCOMPARE(model.index(0, 0).data().toString(), "3 cat");
        QCOMPARE(model.index(0, 3).data().toString(), "");
        QCOMPARE(model.index(1, 3).data().toString(), "missing");
        QVERIFY(model.index(1, 3).data(Qt::FontRole).value<QFont>().italic());
        QCOMPARE(model.index(0, 2).data(Qt::DecorationRole).value<QImage>().size(), QSize(84, 56));
        QVERIFY(countOf(grid(user).grab().toImage(), 0xff00ff00) >= 84 * 56);
        QVERIFY(model.index(1, 2).data().toString().startsWith("⚠"));
        QCOMPARE(figuresAbove(user, 0), "label: class (int8)\n4 rows\nmissing: 0 (0 %)\n2 distinct\n\n0 dog: "
                                        "1 (25.0 %)\n3 cat: 3 (75.0 %)");
        QVERIFY(figuresAbove(user, 1).contains("missing: 1 (25.0 %)\nNaN: 1 (25.0 %)\nmin: 2.5\nmax: 4.5"));
        QCOMPARE(figuresAbove(user, 2), "photo: image\n4 rows\nmissing: 0 (0 %)");
    }

    void aRemoteTableIsCountedOnlyWhenAsked() {
        constexpr int64_t rows = 2'000'000;
        const auto bytes = std::make_shared<CountingSource>(Bytes::from(repeated("\1", 8 * rows)),
                                                            ReadHints{.remote = true});
        Driver user;
        showTable(user, {packedArray(DType::Int64, {rows}, bytes)});
        QVERIFY(figuresAbove(user, 0).contains(QRegularExpression("A sample: \\d+ of 2,000,000 rows")));
        QVERIFY(bytes->bytesRead < 64 * KiB);
        user.click("countAll");
        QVERIFY(figuresAbove(user, 0).contains("\n2,000,000 rows\n"));

        // It is remembered.
        const int64_t before = bytes->bytesRead;
        user.window().navigator().adjust(ui::ReadAgain{});
        QVERIFY(figuresAbove(user, 0).contains("\n2,000,000 rows\n"));
        QVERIFY(bytes->bytesRead - before < 64 * KiB);
    }

    void onlyTheColumnsInSightAreRead() {
        const auto bytes = std::make_shared<CountingSource>(Bytes::from(repeated("\1", 10)));
        std::vector<Array> columns(100'000, packedArray(DType::UInt8, {10}, bytes));
        columns.back() = countingColumn("last", {10});
        Driver user;
        showTable(user, columns);
        user.press("Ctrl+R");
        user.press("Ctrl+End");
        user.waitUntilIdle();
        QCOMPARE(current(user), "9");
        QVERIFY(isCurrentInSight(user));
        QCOMPARE(user.widget<QTableView>("rowValues").currentIndex().data(Qt::AccessibleTextRole).toString(),
                 "last: 9");
        QVERIFY(bytes->reads < 400);
    }

    void thePaneHasARowInFull() {
        Driver user;
        showTable(user, petColumns());
        user.click("rowToggle");
        user.type("rowNumber", "2");
        auto& page = user.widget<QTableView>("rowValues");
        const QAbstractItemModelTester tester(page.model());
        QCOMPARE(user.label("rowTitle"), "Row 2");
        QVERIFY(countOf(page.grab().toImage(), 0xff00ff00) > 200 * 130);
        page.setCurrentIndex(page.model()->index(3, 0));
        user.waitUntilDrawn();
        QVERIFY(page.currentIndex().data().toString().endsWith("the end"));
        QVERIFY(page.rowHeight(3) > 50 * page.fontMetrics().height());
        grid(user).setFocus();
        user.press("Ctrl+C");
        QVERIFY(QApplication::clipboard()->text().endsWith("the end"));
        QCOMPARE(unnamedControls(user.window()) + controlsBeyondTab(user.window()) +
                     clippedTexts(user.window()),
                 QStringList());
    }

    void aRecordIsOnOnePage() {
        Driver user;
        user.drop({fixture("twml/blocks.bin")});
        user.waitUntilIdle();
        user.clickTab("Record");
        const auto lines = [&] {
            const QAbstractItemModel& model = *user.widget<QTableView>("recordValues").model();
            QStringList all;
            for (int row = 0; row < model.rowCount(); ++row)
                all << model.index(row, 0).data(Qt::AccessibleTextRole).toString();
            return all;
        };
        QVERIFY(lines().contains("3: 4611686018427387904"));
        QVERIFY(lines().contains("10: 0"));
        user.press("Alt+Right");
        QCOMPARE(user.view(), "Record");
        QVERIFY(lines().contains("10: [0 1]"));
        auto& page = user.widget<QTableView>("recordValues");
        page.setFocus();
        page.setCurrentIndex(page.model()->index(static_cast<int>(lines().indexOf("10: [0 1]")), 0));
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "0\n1\n");
        user.press("Return");
        QCOMPARE(user.window().shown().array->name, "records/1/10");
        QCOMPARE(user.view(), "Line");
    }

    void plotsLeaveGapsForMissingValues() {
        const std::vector<int32_t> values{100, 9999, 300, 400, 500, 600};
        const std::vector<uint8_t> present{1, 0, 1, 1, 1, 1};
        Driver user;
        showListed(user,
                   {"made",
                    {madeColumn("line", DType::Int32, {6}, values, present),
                     madeColumn("plane", DType::Int32, {2, 3}, values, present)}},
                   "plane");
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(user.colourOfCell(0, 1), missingColour);
        QCOMPARE(user.text("high"), "600");
        QVERIFY(user.label("legend").contains("missing") && !user.label("legend").contains("NaN"));
        user.dragOver({0, 0, 2, 2});
        user.waitUntilIdle();
        QVERIFY(user.label("selectionSummary").startsWith("3 values · 1 missing · min 100 · max 500"));
        user.clickInTree("line");
        QCOMPARE(user.view(), "Line");
        QCOMPARE(user.text("high"), "600");
    }

    void aLineMarksMissingValuesThatShareAPixel() {
        constexpr int64_t count = 100'000;
        std::vector<double> values(count, 1);
        std::vector<uint8_t> present(count, 1);
        for (int64_t at = 5000; at < count; at += 10'000) {
            values[at] = NAN;
            present[at] = 0;
        }
        Array filled = madeColumn("filled", DType::Float64, {count}, values);
        filled.bookkeeping = {{"_FillValue", -1.0}};
        Driver user;
        showListed(user, {"made", {madeColumn("nulls", DType::Float64, {count}, values, present), filled}},
                   "nulls");
        const auto marks = [&] {
            const QImage image = user.canvas().grab().toImage();
            const int y = static_cast<int>(user.canvas().area().bottom()) - 6;
            int found = 0;
            for (int x = 1; x < image.width(); ++x)
                found += image.pixel(x, y) == missingColour && image.pixel(x - 1, y) != missingColour;
            return found;
        };
        for (const char* name : {"nulls", "filled"}) {
            user.clickInTree(name);
            user.clickTab("Line");
            QCOMPARE(marks(), 10);
            user.clickTab("Heatmap"); // There, a mark would hide the values.
            QCOMPARE(marks(), 0);
        }
    }

    void exportProposesAFormatThatHoldsIt() {
        Driver user;
        showListed(user, tableListing("made", 4, petColumns()), "table");
        const QString cells = hasApacheArrow() ? ".parquet" : ".csv";
        for (const auto& [name, extension] :
             std::vector<std::pair<QString, QString>>{{"table", cells},
                                                      {"note", cells},
                                                      {"photo", hasApacheArrow() ? ".parquet" : ".npy"},
                                                      {"weight", ".npy"}}) {
            user.clickInTree(name);
            user.press("Ctrl+E");
            QCOMPARE(user.text("path").section(u'/', -1), name + extension);
            user.widget<QDialog>({}).reject();
            user.window().activateWindow();
            user.waitUntil([&] { return user.window().isActiveWindow(); }, "the dialog to close");
        }
    }

    void aPictureOfASortedTableOpensAsItself() {
        Driver user;
        showListed(user, tableListing("made", 4, petColumns()), "photo");
        user.window().showSource(user.window().shown().location, ui::ShowCell{"photo", {2}, "gallery"});
        user.waitUntilIdle();
        user.clickTab("Table");
        QCOMPARE(grid(user).currentCell().row, 2);
        user.choose("sortBy", "weight");
        QCOMPARE(grid(user).model()->headerData(0, Qt::Vertical).toString(), "3");
        QTest::mouseClick(grid(user).viewport(), Qt::LeftButton, {},
                          grid(user).visualRect(grid(user).model()->index(0, 2)).center());
        user.press("Return");
        QCOMPARE(user.window().shown().array->name, "photo[3]");
        user.press("Backspace");
        QCOMPARE(user.view(), "Table");
        QCOMPARE(grid(user).currentCell().row, 0);
    }

    void picturesThatAreInNoTableAreATableOfOneColumn() {
        Driver user;
        Array photos = petColumns()[2];
        photos.name = "pets/photo";
        showListed(user, {"made", {photos}}, "pets/photo");
        for (const char* tab : {"Table", "Values"}) {
            user.clickTab(tab);
            QCOMPARE(user.window().shown().array->name, "pets/photo");
            QCOMPARE(user.view(), tab);
            QCOMPARE(grid(user).model()->index(0, 0).data(Qt::DecorationRole).value<QImage>().size(),
                     QSize(84, 56));
        }
        QVERIFY2(user.treeRows().filter("≥ 0").isEmpty(), qPrintable(user.treeRows().join(u'\n')));
    }

    void theRecordTabComesLast() {
        Driver user;
        const auto* tabs = user.window().findChild<QTabBar*>("views");
        QCOMPARE(tabs->tabText(tabs->count() - 1), "Record");
    }

    void aPanelMayCloseWhileItsTabIsHeld() {
        QTest::failOnWarning(QRegularExpression("QPainter"));
        Driver user;
        user.drop({fixture("twml/blocks.bin")});
        user.waitUntilIdle();
        user.press("F4");
        user.waitUntilIdle();
        QTabBar* tabs = nullptr;
        for (QTabBar* each : user.window().findChildren<QTabBar*>(Qt::FindDirectChildrenOnly))
            tabs = each->isVisible() ? each : tabs;
        QVERIFY(tabs && tabs->count() == 2);
        const QPoint held = tabs->tabRect(1).center();
        QTest::mousePress(tabs, Qt::LeftButton, {}, held);
        user.widget<QDockWidget>("overviewPanel").close();
        user.waitUntil([&] { return tabs->count() < 2; }, "the tab to go");
        const QPoint to = held + QPoint(60, 0);
        QMouseEvent move(QEvent::MouseMove, to, tabs->mapToGlobal(to), Qt::NoButton, Qt::LeftButton, {});
        QApplication::sendEvent(tabs, &move);
        QTest::mouseRelease(tabs, Qt::LeftButton, {}, to);
    }
};

const bool hasTableTest = addSuite<TableTest>();

} // namespace tg::test

#include "table_test.moc"
