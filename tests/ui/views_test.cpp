#include "tests/support/model.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/plot/plane_view.h"
#include "ui/widgets/plot/ticks.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QSlider>
#include <QTableView>
#include <QTest>

namespace tg::test {
namespace {

int countOf(const QImage& image, const QRect& area, QRgb colour) {
    int count = 0;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        for (int x = area.left(); x <= area.right(); ++x)
            count += image.pixel(x, y) == colour ? 1 : 0;
    }
    return count;
}

int countInPlot(Driver& user, QRgb colour) {
    return countOf(user.canvasImage(), user.canvas().area().toRect(), colour);
}

const auto viridis = coloursOf(ColourMap::Viridis);

} // namespace

class ViewsTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

private Q_SLOTS:
    void guessesFromTheShape_data() {
        QTest::addColumn<QList<qint64>>("shape");
        QTest::addColumn<QString>("view");
        QTest::addColumn<QString>("slice");
        const auto row = [](const char* name, const QList<qint64>& shape, const char* view,
                            const char* slice) { QTest::newRow(name) << shape << view << slice; };
        row("value", {}, "Table", "...");
        row("vector", {9}, "Line", ":");
        row("column", {9, 1}, "Line", ":, :");
        row("matrix", {9, 3}, "Heatmap", ":, :");
        row("HWC", {9, 8, 3}, "Image", ":, :, :");
        row("CHW", {3, 9, 8}, "Image", ":, :, :");
        row("NHWC", {2, 9, 8, 3}, "Image", "0, :, :, :");
        row("NCHW", {2, 3, 9, 8}, "Image", "0, :, :, :");
        row("NHW1", {2, 9, 8, 1}, "Heatmap", "0, :, :, 0");
        row("filters", {8, 8, 3, 3}, "Montage", ":, 0, :, :");
    }

    void guessesFromTheShape() {
        QFETCH(QList<qint64>, shape);
        Driver user;
        user.drop({writeCounting(m_scratch, "guess.npy", Shape(shape.begin(), shape.end()))});
        QTEST(user.view(), "view");
        QTEST(user.text("slice"), "slice");
    }

    void drawsChannelsFirstInTrueColour() {
        Driver user;
        user.drop({writeNpy(m_scratch, "chw.npy", DType::UInt8, {3, 5, 6},
                            [](int64_t i) { return static_cast<uint8_t>(2 * i); })});
        QCOMPARE(user.colourOfCell(0, 0), qRgb(0, 60, 120));
        QCOMPARE(user.colourOfCell(4, 1), qRgb(50, 110, 170));
        user.hover(4, 1);
        QCOMPARE(user.label("readout"), "[:, 4, 1] = (50, 110, 170)");
    }

    void keepsNanAndInfOutOfTheRange() {
        const std::array values{1.0, 3.0, double{NAN}, double{INFINITY}, -double{INFINITY}, 2.0};
        Driver user;
        user.drop(
            {writeNpy(m_scratch, "odd.npy", DType::Float64, {2, 3}, [&](int64_t i) { return values[i]; })});
        const std::array expected{viridis.front(), viridis.back(), nanColour,
                                  plusInfColour,   minusInfColour, viridis[128]};
        for (int i = 0; i < 6; ++i)
            QCOMPARE(user.colourOfCell(i / 3, i % 3), expected[i]);
        QVERIFY(user.label("legend").contains("NaN"));
        const QRect plot = user.canvas().area().toRect();
        const QRgb midScale = user.canvasImage().pixel(plot.right() + 21, plot.center().y());
        QVERIFY(std::abs(qGreen(midScale) - qGreen(viridis[128])) <= 2 &&
                std::abs(qRed(midScale) - qRed(viridis[128])) <= 2);
    }

    void offersMapsScalesAndALock() {
        const std::array values{-1.0F, 0.0F, 1.0F, 100.0F, 0.0F, 0.0F, 0.0F, 10.0F};
        Driver user;
        user.drop({writeNpy(m_scratch, "scale.npy", DType::Float32, {2, 2, 2},
                            [&](int64_t i) { return values[i]; })});
        user.choose("map", "Blue–red");
        QCOMPARE(user.text("low"), "-100");
        QCOMPARE(user.colourOfCell(0, 1), coloursOf(ColourMap::BlueRed)[128]);

        user.choose("map", "Viridis");
        user.click("log");
        QCOMPARE(user.colourOfCell(0, 0), notPositiveColour);
        QCOMPARE(user.colourOfCell(1, 0), viridis.front());
        user.click("lock");
        user.canvas().setFocus();
        user.press("]");
        QCOMPARE(user.text("slice"), "1, :, :");
        QCOMPARE(user.colourOfCell(1, 1), viridis[128]); // 10, half way from 1 to 100.

        user.type("high", "10");
        QCOMPARE(user.colourOfCell(1, 1), viridis.back());
    }

    void showsEachPartOfComplexValues() {
        Driver user;
        user.drop({writeNpy(m_scratch, "z.npy", DType::Complex64, {2, 2},
                            [](int64_t i) { return std::complex<float>(3, -4) * static_cast<float>(i); })});
        for (const auto& [part, low, high] :
             {std::tuple("Magnitude", "0", "15"), {"Real", "0", "9"}, {"Imaginary", "-12", "-0"}}) {
            user.choose("part", part);
            QCOMPARE(user.text("low"), low);
            QCOMPARE(user.text("high").toDouble(), QString(high).toDouble());
        }
        user.choose("part", "Phase");
        QCOMPARE(user.text("low"), "-0.9273");
    }

    void hidesNoSpikeInALargePlaneAndZoomsToIt() {
        constexpr int64_t side = 3000;
        Driver user;
        user.drop({writeNpy(m_scratch, "large.npy", DType::Float32, {side, side}, [](int64_t i) {
            return i == 1501 * side + 1502 ? 7.5F : (i == side * side - 1 ? NAN : 0.0F);
        })});
        QVERIFY(countInPlot(user, viridis.back()) > 0);
        QVERIFY(countInPlot(user, nanColour) > 0);

        user.canvas().setFocus();
        for (int i = 0; i < 8; ++i)
            user.press("+");
        QCOMPARE(user.colourOfCell(1501, 1502), viridis.back());
        QCOMPARE(user.colourOfCell(1501, 1501), viridis.front());
        const QRect inside = user.canvas().pixelsOf({1501, 1502, 1, 1}).toRect().adjusted(2, 2, -2, -2);
        QVERIFY2(countOf(user.canvasImage(), inside, viridis.back()) < inside.width() * inside.height(),
                 "the cell has no number");
        user.press("0");
        QCOMPARE(user.canvas().viewport().visibleCells(), (CellRect{0, 0, side, side}));
    }

    void aLongLineKeepsItsSpike() {
        Driver user;
        user.drop({writeNpy(m_scratch, "line.npy", DType::Int16, {3'000'001},
                            [](int64_t i) { return static_cast<int16_t>(i == 1'234'567 ? 900 : 0); })});
        QCOMPARE(user.view(), "Line");
        QCOMPARE(user.text("high"), "900");
        const QPoint spike = user.pixelOfCell(0, 1'234'567);
        const QRect around(spike - QPoint(3, 0), QSize(7, 1));
        QVERIFY(countOf(user.canvasImage(), around, user.canvas().palette().base().color().rgb()) < 7);
    }

    void theTextAndTheAxisControlsAreOneState() {
        Driver user;
        user.drop({writeCounting(m_scratch, "cube.npy", {4, 5, 6})});
        user.widget<QSlider>("slider0").setValue(3);
        QCOMPARE(user.text("slice"), "3, :, :");
        user.type("slice", "[ 1:, -1, ::-2 ]");
        QCOMPARE(user.widget<QSlider>("slider1").value(), 4);
        user.hover(1, 0);
        QCOMPARE(user.label("readout"), "[2, 4, 5] = 89.0");

        user.choose("role2", "rows");
        user.hover(1, 0);
        QCOMPARE(user.label("readout"), "[1, 4, 3] = 57.0");
        user.choose("role1", "columns");
        QCOMPARE(user.text("slice"), "1, :, ::-2");

        user.click("play0");
        user.waitUntil([&] { return user.text("slice").startsWith("0,"); }, "playing to wrap around");
    }

    void badTextGetsAReasonAndKeepsThePicture() {
        Driver user;
        user.drop({writeCounting(m_scratch, "square.npy", {4, 5})});
        user.type("slice", "9, <b>");
        QCOMPARE(user.label("sliceReason"), "Index 9 is out of range for axis 0, which has length 4.");
        QCOMPARE(user.colourOfCell(3, 4), viridis.back());
        user.type("slice", "2:2");
        QCOMPARE(user.label("message"), "No values: the shape is (0, 5).");
    }

    void eachFileGetsItsOwnControls() {
        Driver user;
        user.drop({writeNpy(m_scratch, "z.npy", DType::Complex64, {2, 2},
                            [](int64_t i) { return std::complex<float>(static_cast<float>(i), 0); })});
        const Location complex = user.window().shown().location;
        user.drop({writeCounting(m_scratch, "real.npy", {20, 30})});
        user.type("high", "1,000");
        QCOMPARE(user.text("high"), "599");
        user.click("lock");
        user.window().showSource(complex);
        user.waitUntilDrawn();
        QCOMPARE(user.text("high"), "3");
        user.choose("part", "Real");
    }

    void aTranspositionLastsAndIsExportedAsAPicture() {
        Driver user;
        user.drop({writeCounting(m_scratch, "square.npy", {20, 20})});

        user.choose("role0", "columns");
        user.clickTab("Line");
        user.clickTab("Heatmap");
        user.hover(0, 19);
        QCOMPARE(user.label("readout"), "[19, 0] = 380.0");
        user.exportTo(m_scratch.path("turned.png"));
        QCOMPARE(QImage(QString::fromStdString(m_scratch.path("turned.png"))).pixel(19, 0), viridis[243]);
    }

    void aPlotCanBeEmbeddedInAnyWidget() {
        ui::JobRunner jobs({});
        QWidget host;
        auto* plot = new ui::PlaneView(ui::PlaneView::Kind::Heatmap, jobs, ui::PlotView::Mode::Embedded);
        (new QVBoxLayout(&host))->addWidget(plot);
        host.resize(300, 200);
        host.show();
        const ArrayPtr array = arrayOf("a", blockOf<float>(DType::Float32, {2, 2}, {0, 1, 2, NAN}));
        plot->present({.array = array}, {array->dtype, array->shape});
        plot->setDisplay({.colours = ColourChoice{.map = ColourMap::Magma, .isMapChosen = true}});
        QTRY_VERIFY(plot->overview() && !plot->isBusy());
        QCOMPARE(plot->scale(), (ColourScale{ColourMap::Magma, false, 0, 2}));
        QVERIFY(countOf(host.grab().toImage(), host.rect(), nanColour) > 1000);
        QVERIFY(std::ranges::none_of(host.findChildren<QAbstractButton*>(), &QWidget::isVisible));
    }

    void ticksNameOriginalIndices() {
        QCOMPARE(ui::indexTicks({27, -1, 28}, 0, 28, 3), (ui::Ticks{{7.5, "20"}, {17.5, "10"}, {27.5, "0"}}));
        QCOMPARE(ui::indexTicks({3, 7, 3}, 0, 3, 9), (ui::Ticks{{0.5, "3"}, {1.5, "10"}, {2.5, "17"}}));
        QCOMPARE(ui::valueTicks({.low = 1e9, .high = 1e9 + 2}, 3).values(),
                 (QStringList{"1000000000", "1000000001", "1000000002"}));
        QCOMPARE(ui::valueTicks({.low = -1e308, .high = 1e308}, 3).value(0.5), "0");
    }

    void copiesAndExportsADraggedSelection() {
        Driver user;
        user.drop({writeCounting(m_scratch, "pick.npy", {2, 6, 10})});
        user.type("slice", "1, ::-1, ::2");
        user.dragOver({1, 2, 2, 3});
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "104.0\t106.0\t108.0\n94.0\t96.0\t98.0\n");
        user.exportTo(m_scratch.path("pick.csv"), "Selection");
        QCOMPARE(readFile(m_scratch.path("pick.csv")), "104.0,106.0,108.0\n94.0,96.0,98.0\n");
    }

    void theTableIsExactAndScrollsThroughAnyLength() {
        Driver user;
        user.drop({writeNpy(m_scratch, "ids.npy", DType::Int64, {250'000},
                            [](int64_t i) { return INT64_MAX - i; })});
        user.clickTab("Table");
        auto& table = user.widget<QTableView>("table");
        const QAbstractItemModelTester tester(table.model());
        QCOMPARE(table.model()->index(1, 0).data().toString(), "9223372036854775806");

        table.setFocus();
        user.press("Ctrl+End");
        QCOMPARE(table.model()->headerData(table.currentIndex().row(), Qt::Vertical).toString(), "249999");
        QCOMPARE(table.currentIndex().data().toString(), QString::number(INT64_MAX - 249'999));
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), QString::number(INT64_MAX - 249'999));
        user.press("Ctrl+A");
        QCOMPARE(user.window().exportChoices().front().request.items.front().slice.shape(), Shape{250'000});
    }
};

const bool hasViewsTest = addSuite<ViewsTest>();

} // namespace tg::test

#include "views_test.moc"
