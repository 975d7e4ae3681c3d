#include "core/formats/support/even_coordinates.h"
#include "core/render/mask.h"
#include "core/source/listed_source.h"
#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/scatter/scatter_canvas.h"
#include "ui/widgets/plot/line_canvas.h"

#include <QCommandLineParser>
#include <QSlider>
#include <QTest>

namespace tg::test {
namespace {

void openWithFlags(Driver& user, const QStringList& words) {
    QCommandLineParser parser;
    ui::declareViewFlags(parser);
    if (!parser.parse(words))
        throw std::runtime_error(parser.errorText().toStdString());
    user.window().showSources({parser.positionalArguments().first().toStdString()},
                              ui::readViewFlags(parser));
    user.waitUntilIdle();
}

void openWithFlags(Driver& user, const std::string& path, const QStringList& flags) {
    openWithFlags(user, QStringList{"tensorglass", QString::fromStdString(path)} + flags);
}

bool commandBringsBack(Driver& user) {
    Driver other;
    openWithFlags(other, user.window().commandLine().words);
    const bool isSame = other.window().commandLine().words == user.window().commandLine().words &&
                        other.canvasImage().copy(9, 9, 300, 200) == user.canvasImage().copy(9, 9, 300, 200);
    other.window().close();
    user.window().activateWindow();
    user.waitUntil([&] { return user.window().isActiveWindow(); }, "the first window");
    return isSame;
}

void pickCompanion(Driver& user, const char* action, const QString& item) {
    user.run(action);
    user.choose("array", item);
    user.click("ok");
    user.window().activateWindow();
    user.waitUntil([&] { return user.window().isActiveWindow(); }, "the dialog to close");
    user.waitUntilIdle();
}

QPoint middleOf(const ui::Canvas& canvas, int64_t row, int64_t column) {
    return canvas.pixelsOf({row, column, 1, 1}).center().toPoint();
}

void pointAt(Driver& user, QPointF pixel) {
    QMouseEvent move(QEvent::MouseMove, pixel, pixel, Qt::NoButton, {}, {});
    QApplication::sendEvent(&user.canvas(), &move);
    user.waitUntilDrawn();
}

/// Lines are antialiased, so only the hue tells which one a pixel belongs to.
bool hasHueOf(const QImage& image, const QColor& colour) {
    for (int at = 0; at < image.width() * image.height(); ++at) {
        const QColor pixel = image.pixelColor(at % image.width(), at / image.width());
        if (pixel.saturation() > 60 && std::abs(pixel.hue() - colour.hue()) < 6)
            return true;
    }
    return false;
}

} // namespace

/// Lines, scatters, the planes of a volume, and masks.
class CompanionsTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    QString m_figureTitle;

    QImage savedFigure(Driver& user) {
        const QString path = QString::fromStdString(m_scratch.path(QTest::currentTestFunction())) + ".png";
        user.press("Ctrl+S");
        m_figureTitle = user.text("title");
        user.type("path", path);
        user.waitUntilIdle();
        user.window().activateWindow();
        user.waitUntil([&] { return user.window().isActiveWindow(); }, "the dialog to close");
        return QImage(path);
    }

    void showArrays(Driver& user, const std::vector<Array>& arrays) {
        user.drop({writeCounting(m_scratch, "stand-in.npy", arrays.front().shape)});
        user.window().sources().replace(user.window().shown().location, listedSource({"made", arrays}));
        user.waitUntilIdle();
    }

    template <typename T> static Array made(const char* name, DType dtype, const Shape& shape, auto valueAt) {
        Block block = Block::allocate(dtype, shape);
        for (int64_t at = 0; T & value : block.writable<T>())
            value = static_cast<T>(valueAt(at++));
        return *arrayOf(name, block);
    }

private Q_SLOTS:
    void channelsOpenAsLinesEitherWayRound() {
        Driver user;
        user.drop({writeCounting(m_scratch, "tall.npy", {200, 3})});
        QCOMPARE(user.view(), "Lines");
        QCOMPARE(user.widget<ui::LineCanvas>("canvas").names(), (QStringList{"0", "1", "2"}));
        user.hover(0, 10);
        QCOMPARE(user.label("readout"), "At axis 0 = 10:  0: 30.0  ·  1: 31.0  ·  2: 32.0");
        user.drop({writeCounting(m_scratch, "wide.npy", {3, 200})});
        QCOMPARE(user.view(), "Lines");
        user.hover(0, 10);
        user.canvas().setFocus();
        user.press("Right");
        QCOMPARE(user.label("readout"), "At axis 1 = 11:  0: 11.0  ·  1: 211.0  ·  2: 411.0");
        QVERIFY(hasHueOf(savedFigure(user), ui::LineCanvas::colourOfLine(2)));
        QCOMPARE(unnamedControls(user.window()) + controlsBeyondTab(user.window()), QStringList());
    }

    void theLegendTakesCoordinates() {
        Array array = made<float>("data", DType::Float32, {100, 2}, std::identity());
        array.axes = {evenlySpacedAxis("time", 100, 0, 0.5, "s"), evenlySpacedAxis("depth", 2, 10, 10, "m")};
        array.unit = "K";
        Driver user;
        showArrays(user, {array});
        user.hover(0, 3);
        QCOMPARE(user.label("readout"), "At time = 1.5 s:  depth 10 m: 6.0 K  ·  depth 20 m: 7.0 K");
    }

    void aSpikeAmongTenMillionShows() {
        Driver user;
        user.drop({writeNpy(m_scratch, "long.npy", DType::UInt8, {10'000'000, 2}, [](int64_t i) {
            return static_cast<uint8_t>(i == 2 * 7'654'321 + 1 ? 200 : i % 2);
        })});
        user.waitUntilIdle();
        QCOMPARE(user.text("high"), "200");
        const QRect around(user.pixelOfCell(0, 7'654'321) - QPoint(3, 3), QSize(7, 7));
        QVERIFY(hasHueOf(user.canvasImage().copy(around), ui::LineCanvas::colourOfLine(1)));
        QVERIFY(
            !hasHueOf(user.canvasImage().copy(around.translated(-30, 0)), ui::LineCanvas::colourOfLine(1)));
    }

    void selectedArraysBecomeLines() {
        Driver user;
        showArrays(user, {made<int>("data", DType::Int32, {5}, std::negate()),
                          made<int>("longer", DType::Int32, {9}, std::identity())});
        user.clickInTree("longer", Qt::ControlModifier);
        user.run("plotSelected");
        user.hover(0, 4);
        QCOMPARE(user.label("readout"), "At axis 0 = 4:  longer: 4  ·  data: -4");
        user.hover(0, 7);
        QCOMPARE(user.label("readout"), "At axis 0 = 7:  longer: 7  ·  data: none");
        user.press("Ctrl+[");
        QVERIFY(user.window().state().companions().empty());
        user.press("Ctrl+]");
        QCOMPARE(user.widget<ui::LineCanvas>("canvas").names().size(), 2);
    }

    void aLineOfAnotherFileFollowsIt() {
        const std::string other = writeCounting(m_scratch, "b.npy", {20});
        Driver user;
        openWithFlags(user, writeCounting(m_scratch, "a.npy", {30}),
                      {"--line=data", "--line-from=1:" + QString::fromStdString(other)});
        QVERIFY(commandBringsBack(user));
        writeNpy(m_scratch, "b.npy", DType::Int32, {20}, [](int64_t) { return 7; });
        user.window().sources().reload(other);
        user.waitUntilIdle();
        user.hover(0, 2);
        QCOMPARE(user.label("readout"), "At axis 0 = 2:  data in a.npy: 2.0  ·  data in b.npy: 7");
        user.window().sources().close(other);
        user.waitUntilIdle();
        QCOMPARE(user.widget<ui::LineCanvas>("canvas").names(), QStringList{"data"});
    }

    void aScatterAccountsForEveryPair() {
        const auto y = [](int64_t i) {
            return i < 3 ? NAN : i == 3 ? INFINITY : i == 1'234'567 ? 9.0F : 0.0F;
        };
        Driver user;
        user.drop({writeNpy(m_scratch, "y.npy", DType::Float32, {2000, 1000}, y),
                   writeCounting(m_scratch, "z.npy", {2'000'000})});
        pickCompanion(user, "scatterAgainst", "data in z.npy");
        QCOMPARE(user.view(), "Scatter");
        QVERIFY2(
            user.label("legend").startsWith("1,999,996 points · 3 not drawn for NaN · 1 not drawn for Inf"),
            qPrintable(user.label("legend")));
        const QPointF lone = user.widget<ui::ScatterCanvas>("canvas").pixelOfPair(1'234'567, 9);
        QVERIFY(lone.y() < user.canvas().area().center().y());
        const QRect around(lone.toPoint() - QPoint(3, 3), QSize(7, 7));
        QVERIFY(countOf(user.canvasImage().copy(around), ui::ScatterCanvas::colourOfCount(1, 2)) > 0);
        pointAt(user, lone);
        QCOMPARE(user.label("readout"), "x = 1234567.0, y = 9.0  at [1234, 567]");
        user.canvas().setFocus();
        user.press("+");
        QVERIFY(user.label("legend").startsWith("1 point · 1,999,995 out of sight"));
        QVERIFY(commandBringsBack(user));
        QVERIFY(countOf(savedFigure(user), ui::ScatterCanvas::colourOfCount(1, 1)) > 0);
    }

    void companionsThatDoNotFitAreErrors() {
        const QString other = QString::fromStdString(
            writeNpy(m_scratch, "odd.npy", DType::Int32, {7, 9}, [](int64_t) { return 1; }));
        for (const auto& [flags, reason] :
             {std::pair(QStringList{"--against-from=" + other}, "as many values"),
              std::pair(QStringList{"--mask-from=" + other}, "does not fit"),
              std::pair(QStringList{"--mask=data"}, "integer or a bool"),
              std::pair(QStringList{"--mask=absent"}, "absent"),
              std::pair(QStringList{"--line=data", "--line-from=1:" + other}, "has the shape (7, 9)")}) {
            Driver user;
            openWithFlags(user, writeCounting(m_scratch, "plain.npy", {6, 8}), flags);
            QVERIFY2(user.window().error(), reason);
            QVERIFY2(QString::fromStdString(user.window().error()->message()).contains(reason), reason);
        }
    }

    void threePlanesShareACrosshairAndAScale() {
        Driver user;
        openWithFlags(user, writeCounting(m_scratch, "volume.npy", {2, 10, 20, 30}), {"--view=planes"});
        QCOMPARE(user.label("crosshair"), "[0, 5, 10, 15] = 3315.0");
        auto& lower = user.widget<ui::Canvas>("section1");
        auto& right = user.widget<ui::Canvas>("section2");
        QTest::mouseClick(&lower, Qt::LeftButton, {}, middleOf(lower, 7, 4));
        user.waitUntilDrawn();
        QCOMPARE(user.label("crosshair"), "[0, 7, 10, 4] = 4504.0");
        QCOMPARE(user.widget<QSlider>("slider1").value(), 7);
        right.setFocus();
        user.press("Right");
        user.press("Up");
        QCOMPARE(user.label("crosshair"), "[0, 6, 11, 4] = 3934.0");
        user.dragOver({2, 3, 4, 5});
        QCOMPARE(user.label("crosshair"), "[0, 6, 5, 7] = 3757.0");
        QVERIFY(lower.chosenCell() == (CellRect{6, 7, 1, 1}) && right.chosenCell() == (CellRect{6, 5, 1, 1}));
        QCOMPARE(user.label("section1Caption"), "axis 2 = 5");
        QCOMPARE(user.text("low") + " " + user.text("high"), "7 5977");
        // [0, 6, 5, 20] lies in two planes, on a line of the crosshair.
        const QPoint aside(0, 2);
        QCOMPARE(lower.grab().toImage().pixel(middleOf(lower, 6, 20) + aside),
                 user.canvasImage().pixel(middleOf(user.canvas(), 5, 20) + aside));
        user.widget<QSlider>("slider0").setValue(1);
        user.waitUntilDrawn();
        QCOMPARE(user.label("crosshair"), "[1, 6, 5, 7] = 9757.0");
        QVERIFY(commandBringsBack(user));
        QVERIFY(savedFigure(user).width() > 3 * 2 * lower.area().width());
        QCOMPARE(m_figureTitle, "data[1, :, :, :]");
        QCOMPARE(unnamedControls(user.window()) + controlsBeyondTab(user.window()), QStringList());
        user.choose("depth", "Depth: axis 0");
        QCOMPARE(lower.spec().rowAxis, 0);
    }

    void planesHaveTrueProportionsAndStandUpright() {
        Array array = made<float>("data", DType::Float32, {5, 20, 20}, std::identity());
        array.axes = {evenlySpacedAxis("z", 5, 0, 3, "mm"), evenlySpacedAxis("y", 20, 0, 1, "mm"),
                      evenlySpacedAxis("x", 20, 0, 0.5, "mm")};
        array.axes[0].rising = Axis::Rising::Upward;
        Driver user;
        showArrays(user, {array});
        user.clickTab("Planes");
        for (const auto& [name, shape] : {std::pair("canvas", 2), {"section1", 6}, {"section2", 3}}) {
            const QRectF cell = user.widget<ui::Canvas>(name).pixelsOf({0, 0, 1, 1});
            QVERIFY2(std::abs(cell.height() / cell.width() / shape - 1) < 0.03, name);
        }
        const auto& lower = user.widget<ui::Canvas>("section1");
        QVERIFY(middleOf(lower, 4, 0).y() < middleOf(lower, 0, 0).y());
        QCOMPARE(user.label("section2Caption"), "x = 5 mm");
    }

    void aClickOnAMapGivesItsTimeSeries() {
        Driver user;
        openWithFlags(user, fixture("netcdf/classic.nc"), {"--array=sst"});
        user.click("profile");
        user.choose("along", "Along time");
        QTest::mouseClick(&user.canvas(), Qt::LeftButton, {}, user.pixelOfCell(0, 0));
        user.waitUntilDrawn();
        QCOMPARE(user.label("axisProfileCaption"), "lat = 45°S, lon = 0°");
        auto& line = user.widget<ui::Canvas>("axisProfile");
        line.setFocus();
        user.press("Left");
        QCOMPARE(user.label("readout"), "[0, 0, 0] = 273.15 K  at time = 2020-01-01, lat = 45°S, lon = 0°");
        QCOMPARE(line.spec().allCells().columns, 3);
        QVERIFY(user.window().commandLine().words.join(u' ').contains("--profile=0 --cursor=0,0"));
        QVERIFY(commandBringsBack(user));
    }

    void aMaskFollowsSlidersAndFlips() {
        Driver user;
        // Frame f has the label 1000 + f in its cell [2, 3].
        user.drop({writeNpy(m_scratch, "image.npy", DType::UInt8, {2, 30, 40, 3},
                            [](int64_t) { return uint8_t{0}; }),
                   writeNpy(m_scratch, "mask.npy", DType::Int32, {2, 30, 40}, [](int64_t i) {
                       return static_cast<int>(i % 1200 == 83 ? 1000 + i / 1200 : 0);
                   })});
        user.clickTab("Image");
        pickCompanion(user, "overlayMask", "data in mask.npy");
        QVERIFY(std::abs(qRed(user.colourOfCell(2, 3)) - qRed(maskColour(1000)) / 2) <= 2);
        user.widget<QSlider>("opacity").setFocus();
        user.press("End");
        QCOMPARE(user.colourOfCell(2, 3), maskColour(1000));
        QCOMPARE(user.colourOfCell(3, 2), qRgb(0, 0, 0));
        user.type("slice", "1, ::-1");
        QCOMPARE(user.colourOfCell(27, 3), maskColour(1001));
        QVERIFY(user.label("maskLegend").endsWith("1001"));
        user.hover(27, 3);
        QCOMPARE(user.label("readout"), "[1, 2, 3, :] = (0, 0, 0)  ·  label 1001");
        QVERIFY(commandBringsBack(user));
        QVERIFY(countOf(savedFigure(user), maskColour(1001)) > 1000);
        QCOMPARE(unnamedControls(user.window()) + controlsBeyondTab(user.window()), QStringList());
        pickCompanion(user, "overlayMask", "No mask");
        QCOMPARE(user.colourOfCell(27, 3), qRgb(0, 0, 0));
    }

    void aFlatMaskStaysOnItsPlaneOfACube() {
        const std::string mask =
            writeNpy(m_scratch, "flat.npy", DType::Int32, {20, 20}, [](int64_t) { return 1; });
        Driver user;
        openWithFlags(user, writeCounting(m_scratch, "cube.npy", {20, 20, 20}),
                      {"--view=planes", "--mask-from=" + QString::fromStdString(mask), "--opacity=100"});
        QCOMPARE(user.colourOfCell(2, 2), maskColour(1));
        QCOMPARE(countOf(user.widget<ui::Canvas>("section1").grab().toImage(), maskColour(1)), 0);
        QVERIFY(user.label("maskLegend").contains("Not drawn on every plane"));
    }

    void pooledLabelsAreNeitherBlendedNorLost() {
        const auto label = [](int64_t i) {
            return static_cast<uint8_t>(i < 3'000'000 ? 1 + i % 2 * 2 : i == 7'001'501 ? 9 : 0);
        };
        const std::string mask = writeNpy(m_scratch, "fine.npy", DType::UInt8, {3000, 3000}, label);
        Driver user;
        openWithFlags(
            user,
            writeNpy(m_scratch, "dark.npy", DType::UInt8, {3000, 3000}, [](int64_t) { return uint8_t{0}; }),
            {"--mask-from=" + QString::fromStdString(mask), "--opacity=100"});
        const QImage inside = user.canvasImage().copy(user.canvas().area().toRect().adjusted(1, 1, -1, -1));
        QVERIFY(countOf(inside, maskColour(9)) > 0);
        QCOMPARE(countOf(inside, maskColour(1)) + countOf(inside, maskColour(3)) +
                     countOf(inside, maskColour(9)) + countOf(inside, qRgb(0, 0, 0)),
                 inside.width() * inside.height());
    }

    void aMaskIsLaidByNamesAndNeverOverOtherCoordinates() {
        Array image = made<float>("data", DType::Float32, {30, 30}, [](int64_t) { return 0; });
        image.axes = {evenlySpacedAxis("y", 30, 0, 1, "m"), evenlySpacedAxis("x", 30, 0, 1, "m")};
        image.axes[0].rising = Axis::Rising::Upward;
        Array turned = made<uint8_t>("turned", DType::Bool, {30, 30}, [](int64_t i) { return i == 5; });
        turned.axes = {image.axes[1], image.axes[0]};
        Array flipped = turned;
        flipped.name = "flipped";
        flipped.axes[0] = evenlySpacedAxis("x", 30, 29, -1, "m");
        Driver user;
        showArrays(user, {image, turned, flipped});
        pickCompanion(user, "overlayMask", "turned");
        user.widget<QSlider>("opacity").setValue(100);
        QCOMPARE(user.colourOfCell(5, 0), maskColour(1));
        pickCompanion(user, "overlayMask", "flipped");
        QVERIFY(user.label("maskLegend").contains("other coordinates along x"));
        QCOMPARE(countOf(user.canvasImage(), maskColour(1)), 0);
    }

    void aRefusedMaskGivesTheCrosshairNoLabel() {
        Array volume = made<float>("data", DType::Float32, {4, 4, 4}, [](int64_t) { return 0; });
        volume.axes = {{"z"}, {"y"}, evenlySpacedAxis("x", 4, 0, 1, "mm")};
        Array mirrored =
            made<uint8_t>("mirrored", DType::UInt8, {4, 4, 4}, [](int64_t) { return uint8_t{2}; });
        mirrored.axes = {{"z"}, {"y"}, evenlySpacedAxis("x", 4, 3, -1, "mm")};
        Driver user;
        showArrays(user, {volume, mirrored});
        user.clickTab("Planes");
        pickCompanion(user, "overlayMask", "mirrored");
        QVERIFY(user.label("crosshair").contains("= 0.0"));
        QVERIFY2(!user.label("crosshair").contains("label"), qPrintable(user.label("crosshair")));
    }
};

const bool hasCompanionsTest = addSuite<CompanionsTest>();

} // namespace tg::test

#include "companions_test.moc"
