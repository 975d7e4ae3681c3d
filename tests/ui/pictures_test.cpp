#include "core/render/colours/label_colours.h"
#include "tests/support/model.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/state/view_flags.h"
#include "ui/views/entries/density_canvas.h"
#include "ui/views/view.h"

#include <QCommandLineParser>
#include <QProcess>
#include <QTableView>
#include <QTest>

namespace tg::test {
namespace {

/// What lies inside the axes, in the screen's own pixels.
QImage pictureIn(ui::PlotWidget& plot) {
    return plot.grab(plot.area().toRect()).toImage().convertToFormat(QImage::Format_RGB32);
}

std::span<const QRgb> pixelsOf(const QImage& image) {
    return {reinterpret_cast<const QRgb*>(image.constBits()), static_cast<size_t>(image.sizeInBytes() / 4)};
}

void setDisplay(Driver& user, const ui::DisplaySettings& settings) {
    user.window().currentView()->setDisplay(settings);
    user.waitUntilDrawn();
}

const auto blueRed = coloursOf(ColourMap::BlueRed);
const ColourChoice bySign{.map = ColourMap::BlueRed, .centredOnZero = true};

} // namespace

class PicturesTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    /// Slice 0 has labels 0 to 3 and an ignored row, slice 1 is empty, and slice 2 has only a speck of 3.
    template <typename T> std::string writeMask(DType dtype, const std::string& name = "mask.npy") {
        return writeNpy(m_scratch, name, dtype, {5, 40, 40}, [](int64_t i) {
            return static_cast<T>(i < 40 ? 255 : i < 1600 ? i % 40 / 10 : i == 3200 + 820 ? 3 : 0);
        });
    }

private Q_SLOTS:
    void theNegativeIsTheMirrorAtEverySizeAndZoom() {
        constexpr int64_t rows = 900;
        constexpr int64_t columns = 2300;
        Random random(1);
        std::vector<float> values(rows * columns);
        for (int64_t i = 0; float& value : values) {
            const int64_t column = i++ % columns;
            value = column == 600 ? -100 : column == 601 ? 100 : static_cast<float>(random.between(-9, 9));
        }
        values[300 * columns + 700] = -100;
        std::map<QRgb, int> levels;
        for (int level = 0; level < 256; ++level)
            levels[blueRed[level]] = level;
        Driver user;
        user.drop({writeNpy(m_scratch, "signs.npy", DType::Float32, {2, rows, columns}, [&](int64_t i) {
            return i < rows * columns ? values[i] : -values[i - rows * columns];
        })});
        // A plane that stays on show through a small resize is not pooled again, so each round reads both.
        user.type("slice", "1");
        for (int round = 0; round < 5; ++round) {
            user.window().resize(static_cast<int>(random.between(1000, 1500)),
                                 static_cast<int>(random.between(600, 900)));
            user.waitUntilDrawn();
            setDisplay(user, {ui::Zoom{1 + round * 0.45, 200.5, 400.3}, bySign});
            user.type("slice", "1"); // So that neither picture was pooled for an earlier size.
            user.type("slice", "0");
            const QImage picture = pictureIn(user.canvas());
            user.type("slice", "1");
            const QImage negative = pictureIn(user.canvas());
            QCOMPARE(negative.size(), picture.size());
            int64_t strong = 0;
            for (size_t i = 0; i < pixelsOf(picture).size(); ++i) {
                // At a fractional ratio, the outermost pixels may be those of the axes.
                if (const auto level = levels.find(pixelsOf(picture)[i]); level != levels.end()) {
                    QVERIFY(std::abs(level->second + levels.at(pixelsOf(negative)[i]) - 255) <= 1);
                    strong += level->second == 0 || level->second == 255 ? 1 : 0;
                }
            }
            QVERIFY(strong >= picture.height() - 2 && strong < 12 * picture.height());
        }
    }

    void noPooledPixelIsDroppedOnItsWayToTheScreen() {
        Driver user;
        Random random(2);
        for (int round = 0; round < 8; ++round) {
            // Nearly as many cells as pixels, and a scale whose long labels take some of their room.
            user.drop({writeCounting(m_scratch, "blank.npy", {9, 9})});
            const QSizeF room = user.canvas().area().size() * user.canvas().devicePixelRatioF();
            const int64_t times = round % 2 + 1;
            const int64_t rows = times * (static_cast<int64_t>(room.height()) - random.between(0, 5));
            const int64_t columns = times * (static_cast<int64_t>(room.width()) - random.between(0, 20));
            user.drop({writeNpy(
                m_scratch, std::to_string(round) + ".npy", DType::Float64, {rows, columns}, [&](int64_t i) {
                    const bool isMarked = i / columns % 7 == 0 && i % columns % 7 == i / columns / 7 % 7;
                    return isMarked ? NAN : 1e9 + static_cast<double>(i % 2);
                })});
            const QImage picture = pictureIn(user.canvas());
            int blobs = 0;
            for (int y = 0; y < picture.height(); ++y) {
                for (int x = 0; x < picture.width(); ++x) {
                    const auto isNan = [&](int atX, int atY) {
                        return atX >= 0 && atY >= 0 && picture.pixel(atX, atY) == nanColour;
                    };
                    blobs += isNan(x, y) && !isNan(x - 1, y) && !isNan(x, y - 1) ? 1 : 0;
                }
            }
            int64_t marks = 0;
            for (int64_t row = 0; row < rows; row += 7)
                marks += divideUp(columns - row / 7 % 7, 7);
            QCOMPARE(blobs, marks);
        }
    }

    void saysHowManyCellsShareAPixel() {
        Driver user;
        user.drop({writeCounting(m_scratch, "wide.npy", {10, 5000})});
        user.clickTab("Heatmap");
        const auto pixels =
            static_cast<int64_t>((user.canvas().area().width() - 2) * user.canvas().devicePixelRatioF());
        QCOMPARE(user.label("legend"),
                 QString("&nbsp; Pooled: 1 × %1 cells a pixel").arg(divideUp(5000, pixels)));
        setDisplay(user, {ui::Zoom{50, 0, 0}});
        QCOMPARE(user.label("legend"), "");
        for (const char* view : {"Line", "Montage"}) {
            user.clickTab(view);
            QVERIFY2(user.label("legend").contains("Pooled"), view);
        }
    }

    void averagesAPhotographAndKeepsItsNan() {
        Driver user;
        user.drop({writeNpy(m_scratch, "photo.npy", DType::Float32, {4, 24'000, 3}, [](int64_t i) {
            return i == 1234 ? NAN : i % 3 == 0 ? 1.0F : static_cast<float>(i / 3 % 2);
        })});
        user.clickTab("Image");
        user.choose("role2", "channels");
        const QImage picture = pictureIn(user.canvas());
        QVERIFY(countOf(picture, nanColour) > 0);
        const QRgb middle = picture.pixel(picture.rect().center());
        QVERIFY(qRed(middle) == 255 && std::abs(qGreen(middle) - 128) < 12);
    }

    void aMaskHasAColourForEachLabelInEveryView() {
        for (const std::string& path :
             {writeMask<uint8_t>(DType::UInt8), writeMask<int64_t>(DType::Int64, "long.npy")}) {
            Driver user;
            user.drop({path});
            for (const char* view : {"Image", "Heatmap"}) {
                user.clickTab(view);
                user.type("slice", "0");
                for (const int label : {0, 1, 2, 3})
                    QCOMPARE(user.colourOfCell(9, label * 10 + 5), labelColour(label));
                QCOMPARE(user.window().currentView()->scale()->labels.values(),
                         (std::vector<int64_t>{0, 1, 2, 3, 255}));
                const int beside = static_cast<int>(user.canvas().area().right()) + 4;
                const QImage legend = user.canvas().grab({beside, 0, 40, user.canvas().height()}).toImage();
                QVERIFY(countOf(legend, labelColour(2)) > 100);
                user.type("slice", "1");
                QCOMPARE(user.colourOfCell(20, 20), labelColour(0));
                user.type("slice", "2");
                QCOMPARE(user.colourOfCell(20, 20), labelColour(3));
            }
            user.clickTab("Montage");
            QVERIFY(countOf(pictureIn(user.widget<ui::PlotWidget>("tiles")), labelColour(1)) > 400);
        }
    }

    void theUsersMapOrRangeWinsAndIsInTheCommand() {
        Driver user;
        const std::string path = writeMask<uint8_t>(DType::UInt8);
        user.drop({path});
        const auto reopenedColour = [&] {
            QCommandLineParser parser;
            ui::declareViewFlags(parser);
            parser.parse(user.window().commandLine().words);
            Driver other;
            other.window().showSources({path}, ui::readViewFlags(parser));
            other.waitUntilDrawn();
            return other.colourOfCell(9, 25);
        };
        QCOMPARE(reopenedColour(), labelColour(2));
        user.choose("map", "Grey");
        QCOMPARE(user.colourOfCell(9, 25), qRgb(2, 2, 2));
        QCOMPARE(reopenedColour(), qRgb(2, 2, 2));
        user.choose("map", "Labels");
        QCOMPARE(user.colourOfCell(9, 25), labelColour(2));
        user.type("high", "10");
        QCOMPARE(user.colourOfCell(9, 25), qRgb(51, 51, 51));
        QCOMPARE(reopenedColour(), qRgb(51, 51, 51));
    }

    void aMaskKeepsItsColoursInAFigureAndItsValuesInAPng() {
        Driver user;
        user.drop({writeMask<uint8_t>(DType::UInt8)});
        user.exportTo(m_scratch.path("values.png"));
        QCOMPARE(QImage(QString::fromStdString(m_scratch.path("values.png"))).pixel(25, 9), qRgb(2, 2, 2));
        const QString figure = QString::fromStdString(m_scratch.path("figure.png"));
        user.press("Ctrl+S");
        user.type("path", figure);
        user.waitUntilIdle();
        QVERIFY(countOf(QImage(figure), labelColour(2)) > 10'000);
    }

    void comparedMasksBothHaveTheirColours() {
        Driver user;
        user.drop({writeMask<uint8_t>(DType::UInt8, "a.npy"), writeMask<uint8_t>(DType::UInt8, "b.npy")});
        user.waitUntilIdle();
        user.press("Ctrl+Shift+D");
        user.waitUntilIdle();
        user.waitUntil([&] { return user.view() == "Compare"; }, "the comparison");
        user.waitUntilDrawn();
        for (const char* pane : {"paneA", "paneB"})
            QVERIFY2(countOf(pictureIn(*user.widget<QWidget>(pane).findChild<ui::Canvas*>("canvas")),
                             labelColour(2)) > 400,
                     pane);
    }

    void aDarkPhotographStaysInShades() {
        Driver user;
        Random random(3);
        user.drop({writeNpy(m_scratch, "dark.npy", DType::UInt8, {60, 60},
                            [&](int64_t i) { return static_cast<uint8_t>(i % 60 / 5 + random.below(4)); })});
        QCOMPARE(user.window().currentView()->scale(), (ColourScale{ColourMap::Grey, false, 0, 14}));
    }

    void entriesShowTheirDensityDownToOne() {
        Driver user;
        user.drop({fixture("twml/huge_sparse.bin")});
        auto& pattern = static_cast<ui::DensityCanvas&>(user.widget<QWidget>("pattern"));
        const auto magma = coloursOf(ColourMap::Magma);
        const QImage whole = pictureIn(pattern);
        QVERIFY(countOf(whole, magma.front()) > std::ssize(pixelsOf(whole)) * 9 / 10);
        QVERIFY(countOf(whole, magma[102]) >= 2 * 9);

        auto& table = user.widget<QTableView>("entriesTable");
        table.setCurrentIndex(table.model()->index(2, 0));
        QTest::keyClick(&table, Qt::Key_Return);
        user.waitUntilDrawn();
        QCOMPARE(pattern.density()->rowBin, 1);
        const QPointF entry = pattern.pixelsOf({123'456'789, 3, 1, 1}).center() * pattern.devicePixelRatioF();
        QCOMPARE(pattern.grab().toImage().pixel(entry.toPoint()), magma.back());
    }

    void holdsOnDenseScreens() {
        for (const char* ratio : {"1.25", "2"}) {
            QProcess run;
            run.setEnvironment(QProcess::systemEnvironment() << QString("QT_SCALE_FACTOR=") + ratio);
            run.start(QCoreApplication::applicationFilePath(),
                      {"PicturesTest", "noPooledPixelIsDroppedOnItsWayToTheScreen"});
            QVERIFY(run.waitForFinished(-1));
            QVERIFY2(run.exitStatus() == QProcess::NormalExit && run.exitCode() == 0,
                     run.readAllStandardOutput());
        }
    }
};

const bool hasPicturesTest = addSuite<PicturesTest>();

} // namespace tg::test

#include "pictures_test.moc"
