#include "tests/support/files.h"
#include "tests/ui/driver.h"
#include "tests/ui/suites.h"

#include <QProcess>
#include <QTest>
#include <zlib.h>

namespace tg::test {
namespace {

/// By zlib alone, so that it owes nothing to our readers.
std::string gunzipped(const std::string& path) {
    std::string bytes(48'000'000, '\0');
    gzFile file = gzopen(path.c_str(), "rb");
    bytes.resize(gzread(file, bytes.data(), bytes.size()));
    gzclose(file);
    return bytes;
}

struct Outcome {
    int status;
    QString errors;
};

Outcome runWindow(const QStringList& arguments) {
    QProcess process;
    process.start(QString::fromStdString(program("tensorglass")), arguments);
    process.waitForFinished(120'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardError()};
}

} // namespace

class EndToEndTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void slicesAndExportsFashionMnist() {
        const std::string path = fashionMnist("train-images-idx3-ubyte.gz");
        const std::string idx = gunzipped(path);
        const auto pixel = [&](int image, int row, int column) {
            return static_cast<uint8_t>(idx[16 + (image * 28 + row) * 28 + column]);
        };
        Driver user;
        user.drop({path});
        user.clickTab("Image");
        QCOMPARE(user.text("slice"), "0, :, :");

        user.type("slice", "::-2, 3:20");
        QCOMPARE(user.label("sliceResult"), "→ (30000, 17, 28) uint8");
        for (int row = 0; row < 17; row += 2) {
            for (int column = 0; column < 28; column += 3) {
                const int grey = pixel(59999, 3 + row, column);
                QCOMPARE(user.colourOfCell(row, column), qRgb(grey, grey, grey));
            }
        }
        user.hover(14, 20);
        QCOMPARE(user.label("readout"), QString("[59999, 17, 20] = %1").arg(pixel(59999, 17, 20)));

        const Scratch scratch;
        QVERIFY(user.exportTo(scratch.path("out.npy"), "Slice").startsWith("Exported"));
        std::string expected;
        for (int image = 59999; image >= 0; image -= 2)
            expected += idx.substr(16 + (image * 28 + 3) * 28, 17 * 28);
        const std::string written = readFile(scratch.path("out.npy"));
        QVERIFY(written.find("'descr': '|u1', 'fortran_order': False, 'shape': (30000, 17, 28)") < 20);
        QVERIFY(written.substr(128) == expected);
    }

    void slicesAndExportsAnHptFileFromTheCrate() {
        Driver user;
        user.drop({fixture("hpt/multichunk.hpt")});
        user.clickInTree("grid");
        QCOMPARE(user.view(), "Heatmap");
        user.type("slice", "::-2, 3:20");

        // The file holds 1000 * row + column, so the slice runs from 599003 at its top to 1003.
        const auto colours = coloursOf(ColourMap::Viridis);
        for (const int position : {0, 1, 100, 211, 298}) {
            const double value = 1000 * (599 - 2 * position) + 3 + 5;
            QCOMPARE(user.colourOfCell(position, 5),
                     colours[std::lround((value - 1003) / (599019 - 1003) * 255)]);
        }
        const Scratch scratch;
        user.exportTo(scratch.path("out.csv"));
        std::string expected;
        for (int row = 599; row >= 0; row -= 2) {
            for (int column = 3; column < 20; ++column)
                expected += std::to_string(1000 * row + column) + (column < 19 ? "," : "\n");
        }
        QVERIFY(readFile(scratch.path("out.csv")) == expected);
    }

    void savesAScreenshotOfWhatItsFlagsAskFor() {
        const Scratch scratch;
        const QString png = QString::fromStdString(scratch.path("shot.png"));
        const QString file = QString::fromStdString(fixture("hpt/multichunk.hpt"));
        const Outcome outcome = runWindow(
            {file, "--array", "grid", "--slice", "-2:, :1", "--view", "heatmap", "--screenshot", png});
        QCOMPARE(outcome.errors, "");
        QCOMPARE(outcome.status, 0);
        const QImage image(png);
        QCOMPARE(image.pixel(image.width() / 2, image.height() / 3), coloursOf(ColourMap::Viridis).front());
        QCOMPARE(image.pixel(image.width() / 2, image.height() * 2 / 3),
                 coloursOf(ColourMap::Viridis).back());
    }

    void failsWithASentence_data() {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("cause");
        QTest::newRow("file") << QStringList{"/no/such.npy"} << "No such file";
        QTest::newRow("array") << QStringList{"--sample", "--array=nope"} << "there is no array 'nope'";
        QTest::newRow("slice") << QStringList{"--sample", "--view=image", "--slice=9999"}
                               << "index 9999 is out of range";
        QTest::newRow("view") << QStringList{"--sample", "--view=nope"} << "there is no view 'nope'";
        QTest::newRow("flag") << QStringList{"--nope"} << "Unknown option";
    }

    void failsWithASentence() {
        QFETCH(QStringList, arguments);
        QFETCH(QString, cause);
        const Scratch scratch;
        const Outcome outcome =
            runWindow(arguments << "--screenshot" << QString::fromStdString(scratch.path("shot.png")));
        QCOMPARE(outcome.status, 2);
        QVERIFY2(outcome.errors.contains(cause) && outcome.errors.count(u'\n') == 1,
                 qPrintable(outcome.errors));
    }
};

const bool hasEndToEndTest = addSuite<EndToEndTest>();

} // namespace tg::test

#include "end_to_end_test.moc"
