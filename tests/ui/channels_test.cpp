#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/montage/montage_canvas.h"
#include "ui/views/plot/plane_view.h"

#include <QDialog>
#include <QLineEdit>
#include <QSlider>
#include <QTableView>
#include <QTest>

#include <numeric>
#include <set>

namespace tg::test {
namespace {

ui::MontageCanvas& tilesIn(Driver& user) {
    return user.widget<ui::MontageCanvas>("tiles");
}

/// `at` runs from 0 to 1 across the tile, and down it.
QPoint pixelIn(Driver& user, int64_t tile, QPointF at) {
    const QRectF place = tilesIn(user).pixelsOf(tile);
    return (place.topLeft() + QPointF(at.x() * place.width(), at.y() * place.height())).toPoint();
}

QRgb colourIn(Driver& user, int64_t tile, QPointF at) {
    return tilesIn(user).grab().toImage().pixel(pixelIn(user, tile, at));
}

void hoverOver(Driver& user, QWidget& widget, QPoint pixel) {
    QMouseEvent move(QEvent::MouseMove, pixel, widget.mapToGlobal(pixel), {}, {}, {});
    QCoreApplication::sendEvent(&widget, &move);
    user.waitUntilDrawn();
}

QString saveFigure(Driver& user, const std::string& path, const QString& what = {}) {
    user.press("Ctrl+S");
    if (!what.isEmpty())
        user.choose("what", what);
    const QString title = user.text("title");
    user.type("path", QString::fromStdString(path));
    user.waitUntilIdle();
    user.window().activateWindow();
    user.waitUntil([&] { return user.window().isActiveWindow(); }, "the dialog to close");
    return title;
}

} // namespace

class ChannelsTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    QImage imageAt(const std::string& name) { return QImage(QString::fromStdString(m_scratch.path(name))); }

private Q_SLOTS:
    void tilesFiltersInColourAndOpensOne() {
        Driver user;
        user.drop({writeNpy(m_scratch, "filters.npy", DType::UInt8, {6, 3, 5, 5},
                            [](int64_t i) { return static_cast<uint8_t>(i / 25 * 10); })});
        user.clickTab("Montage");
        QCOMPARE(colourIn(user, 4, {0.5, 0.5}), qRgb(120, 130, 140));
        user.type("slice", "::-2");
        hoverOver(user, tilesIn(user), pixelIn(user, 1, {0.9, 0.3}));
        QCOMPARE(user.label("readout"), "[3, :, 1, 4] = (90, 100, 110)");
        QTest::mouseClick(&tilesIn(user), Qt::LeftButton, {}, pixelIn(user, 1, {0.5, 0.5}));
        user.waitUntilDrawn();
        QCOMPARE(user.view(), "Image");
        QCOMPARE(user.text("slice"), "3, :, :, :");
    }

    void sharesTheRangeOrGivesEachTileItsOwn() {
        const std::array values{0.0F, 0.0F, 0.0F, 2.0F, 0.0F, 0.0F, 0.0F, 10.0F};
        Driver user;
        user.drop({writeNpy(m_scratch, "two.npy", DType::Float32, {2, 2, 2},
                            [&](int64_t i) { return values[i]; })});
        user.clickTab("Montage");
        QCOMPARE(colourIn(user, 0, {0.8, 0.8}), qRgb(51, 51, 51));
        user.click("perTile");
        QCOMPARE(colourIn(user, 0, {0.8, 0.8}), qRgb(255, 255, 255));
        QVERIFY(!user.window().currentView()->scale());
        const ColourScale scale{.map = ColourMap::Magma, .low = 0, .high = 4, .above = 10};
        user.window().currentView()->setDisplay({.colours = ColourChoice{scale.map, false, false, {{0, 4}}}});
        user.waitUntilDrawn();
        QCOMPARE(colourIn(user, 0, {0.8, 0.8}), coloursOf(scale.map)[128]);
        QVERIFY(user.window().currentView()->scale() == scale);
    }

    void reachesAnyOfManyTilesByKeyboardAndHidesNoNan() {
        Driver user;
        user.drop({writeNpy(m_scratch, "many.npy", DType::Float32, {60'000, 6, 6},
                            [](int64_t i) { return i == 59'998 * 36 + 23 ? NAN : 1.0F; })});
        user.clickTab("Montage");
        QVERIFY(tilesIn(user).viewport().tilesInSight().count < 1000);
        QCOMPARE(user.label("legend"), "");
        tilesIn(user).setFocus();
        user.press("0");
        QCOMPARE(tilesIn(user).viewport().tilesInSight().count, 60'000);
        QCOMPARE(countOf(tilesIn(user).grab().toImage(), nanColour), 1);
        for (const char* key : {"End", "+", "+", "+", "+", "Left"})
            user.press(key);
        QCOMPARE(colourIn(user, 59'998, {0.85, 0.58}), nanColour);

        const ui::DisplaySettings left = user.window().state().display();
        const QRectF place = tilesIn(user).pixelsOf(59'998);
        user.press("Home");
        user.window().currentView()->setDisplay(left);
        QCOMPARE(tilesIn(user).pixelsOf(59'998), place);
        for (const char* key : {"End", "Left", "Return"})
            user.press(key);
        QCOMPARE(user.text("slice"), "59998, :, :");
    }

    void aSelectionHasStatisticsAndACellHasProfiles() {
        Driver user;
        user.drop({writeCounting(m_scratch, "plane.npy", {2, 6, 10})});
        user.type("slice", "1, ::-1, ::2");
        user.dragOver({1, 2, 2, 2});
        user.waitUntilIdle();
        QCOMPARE(user.label("selectionSummary"), "4 values · min 94.0 · max 106.0 · mean 100 · std 5.09902");

        user.press("Ctrl+Shift+P");
        QTest::mouseClick(&user.canvas(), Qt::LeftButton, {}, user.pixelOfCell(1, 3));
        user.waitUntilIdle();
        QCOMPARE(user.label("selectionSummary"), "");
        QCOMPARE(user.label("rowProfileCaption"), "Row 4");
        auto& column = user.widget<ui::Canvas>("columnProfile");
        hoverOver(user, column, column.pixelsOf({0, 5, 1, 1}).center().toPoint());
        QCOMPARE(user.label("readout"), "[1, 0, 6] = 66.0");
        user.press("Right");
        QCOMPARE(user.label("columnProfileCaption"), "Column 8");
    }

    void aProfilesValueDoesNotOutliveItsArray() {
        Driver user;
        user.drop({writeCounting(m_scratch, "plane.npy", {6, 10})});
        user.press("Ctrl+Shift+P");
        user.waitUntilIdle();
        auto& row = user.widget<ui::Canvas>("rowProfile");
        QTest::keyClick(&row, Qt::Key_Right);
        user.window().sources().close(user.window().shown().location);
        user.waitUntilIdle();
        QCOMPARE(user.label("readout"), "");
    }

    void recordsHaveHeadingsDatesAndFiguresForEachField() {
        const std::vector<int64_t> cells{19'782, 5, 19'783, 8, INT64_MIN, 2};
        Driver user;
        user.drop({m_scratch.write(
            "records.npy",
            npyFile("{'descr': [('day', '<M8[D]'), ('<b>n', '<i8')], 'fortran_order': False, 'shape': (3,)}",
                    {reinterpret_cast<const char*>(cells.data()), cells.size() * 8}))});
        user.window().showSource(user.window().shown().location, ui::ShowArray{.array = "data"});
        user.waitUntilDrawn();
        QCOMPARE(user.view(), "Table");
        user.clickTab("Values");
        auto& table = user.widget<QTableView>("table");
        QCOMPARE(table.model()->headerData(1, Qt::Horizontal).toString(), "<b>n");
        QCOMPARE(table.model()->index(0, 0).data().toString(), "2024-02-29");
        table.selectColumn(0);
        user.waitUntilIdle();
        QVERIFY(
            user.label("selectionSummary").startsWith("3 values · 1 NaT · min 2024-02-29 · max 2024-03-01"));
        user.click("profile");
        QCOMPARE(user.label("columnProfileCaption"), "Column day");
        user.window().showSource(user.window().shown().location, ui::ShowArray{.array = "data/day"});
        user.waitUntilDrawn();
        QCOMPARE(user.text("high"), "2024-03-01");
    }

    void scalesOfTimesHaveRoundDates() {
        const auto labels = [](const char* dtype, double low, double high) {
            return ui::timeTicks({.low = low, .high = high}, dtypeNamed(dtype).value(), 4).values().join(' ');
        };
        QCOMPARE(labels("datetime64[ns]", 1.7e18, 1.72e18), "2024-01 2024-04 2024-07");
        QCOMPARE(labels("datetime64[s]", -4000, 4000), "1969-12-31T23 1970-01-01T00 1970-01-01T01");
        QCOMPARE(labels("datetime64[M]", 3, 40), "1971 1972 1973");
        QCOMPARE(labels("timedelta64[ms]", 0, 100'000), "0 seconds 30 seconds 60 seconds 90 seconds");
        QCOMPARE(labels("datetime64[s]", 0, 2e11), "2000 4000 6000 8000");
        QCOMPARE(labels("datetime64[ns]", -5.3e18, 1e18), "1850 1900 1950 2000");
        QCOMPARE(labels("datetime64[Y]", -9e18, 9e18), "");
        const ui::Ticks march =
            ui::timeTicks({.low = 0, .high = 118}, dtypeNamed("datetime64[D]").value(), 4);
        QCOMPARE(march.value(0.5), "1970-03");
    }

    void savesFiguresOnWhiteInAnyTheme() {
        Driver user;
        user.window().theme().choose("dark");
        user.drop({writeCounting(m_scratch, "cube.npy", {3, 2, 2})});
        user.type("slice", "1");
        user.click("profile");
        const QImage before = user.canvasImage();
        QCOMPARE(saveFigure(user, m_scratch.path("plane.png")), "data[1, :, :]");
        QCOMPARE(user.canvasImage().pixel(1, 1), before.pixel(1, 1));
        const QImage figure = imageAt("plane.png");
        QVERIFY(figure.width() > 2 * before.width());
        QCOMPARE(countOf(figure, user.canvas().palette().base().color().rgb()) / 1000, 0);
        QVERIFY(countOf(figure, coloursOf(ColourMap::Viridis)[85]) > figure.width() * figure.height() / 8);

        saveFigure(user, m_scratch.path("row.png"), "Row 1");
        QVERIFY(imageAt("row.png").width() < figure.width());
        user.clickTab("Montage");
        saveFigure(user, m_scratch.path("tiles.PDF"));
        QVERIFY(readFile(m_scratch.path("tiles.PDF")).starts_with("%PDF-"));
        m_scratch.write("folder.png/inside", "");
        saveFigure(user, m_scratch.path("folder.png"));
        QVERIFY(user.banner().startsWith("The figure was not saved"));
        user.window().theme().choose("light");
    }

    void aFigureWaitsForEveryValue() {
        constexpr int64_t side = 2100;
        Driver user;
        user.drop({writeNpy(m_scratch, "large.npy", DType::Float16, {2, side, side},
                            [](int64_t i) -> uint16_t { return i == 2 * side * side - 1 ? 0x7e00 : 0; })});
        user.press("Ctrl+S");
        user.widget<QLineEdit>("path").setText(QString::fromStdString(m_scratch.path("large.png")));
        user.widget<QSlider>("slider0").setValue(1);
        user.widget<QDialog>({}).accept();
        user.waitUntilIdle();
        const QImage figure = imageAt("large.png");
        QVERIFY(countOf(figure.copy(figure.width() * 2 / 3, 0, figure.width() / 3, figure.height()),
                        nanColour) > 0);
    }

    void readsAheadInTheDirectionOfTravel() {
        std::mutex mutex;
        std::multiset<int64_t> decoded;
        const Shape shape{20, 4, 4};
        Block block = Block::allocate(DType::UInt16, shape);
        std::iota(block.writable<uint16_t>().begin(), block.writable<uint16_t>().end(), 0);
        const std::vector grid{AxisCuts::every(1, 20), AxisCuts::every(4, 4), AxisCuts::every(4, 4)};
        const ui::ArrayRef shown{
            .array = std::make_shared<const Array>(chunkedArray(block, grid, [&](const Index& at) {
                const std::scoped_lock lock(mutex);
                decoded.insert(at[0]);
            }))};
        ui::JobRunner jobs({});
        ui::PlaneView view(ui::PlaneView::Kind::Heatmap, jobs);
        ui::SliceState state(block.dtype, shape);
        const auto moveTo = [&](int64_t position) {
            state.setPosition(0, position);
            view.present(shown, state);
        };
        for (const int64_t position : {10, 2, 1}) {
            moveTo(position);
            QTRY_VERIFY(jobs.running().empty());
        }
        QCOMPARE(decoded, (std::multiset<int64_t>{10, 2, 1, 0, 19, 18}));
        // Some of these are still on their way when they are asked for.
        for (const int64_t position : {0, 19, 18, 17, 16})
            moveTo(position);
        QTRY_VERIFY(!view.isBusy());
        QCOMPARE(view.scale().value().low, 16 * 16);
    }
};

const bool hasChannelsTest = addSuite<ChannelsTest>();

} // namespace tg::test

#include "channels_test.moc"
