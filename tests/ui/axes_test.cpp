#include "core/export/export.h"
#include "core/source/listed_source.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/views/montage/montage_canvas.h"

#include <QCheckBox>
#include <QDialog>
#include <QSettings>
#include <QTableView>
#include <QTest>

namespace tg::test {
namespace {

/// Of shape (3, 4, 5), and stored from the south. Its cell [0, 0, 1] is masked.
void showSeaTemperature(Driver& user) {
    user.window().showSource(fixture("netcdf/classic.nc"), ui::ShowArray{"sst"});
    user.waitUntilIdle();
}

QString commandOf(Driver& user) {
    return user.window().commandLine().words.join(u' ');
}

} // namespace

class AxesTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    void showMade(Driver& user, const Array& array) {
        user.drop({writeCounting(m_scratch, "stand-in.npy", array.shape)});
        user.window().sources().replace(user.window().shown().location, listedSource({"made", {array}}));
        user.waitUntilIdle();
    }

private Q_SLOTS:
    void cleanup() { QSettings().clear(); }

    void aClimateVariableIsAMapWithNorthUp() {
        Driver user;
        showSeaTemperature(user);
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(user.text("coordinate0"), "2020-01-01");
        const QString axes = user.canvas().describeAxes();
        QVERIFY2(axes.contains("lat: 60°S, 30°S, 0°, 30°N, 60°N") && axes.contains("sst (K): "),
                 qPrintable(axes));
        QVERIFY(user.pixelOfCell(3, 0).y() < user.pixelOfCell(0, 0).y());
        QCOMPARE(user.colourOfCell(0, 1), missingColour);
        QCOMPARE(user.colourOfCell(3, 4), coloursOf(ColourMap::Viridis).back());
        QVERIFY(user.label("legend").contains("missing"));
        QVERIFY(!user.window().badges().of(user.window().shown().location).contains("sst"));
        user.hover(0, 0);
        QCOMPARE(user.label("readout"), "[0, 0, 0] = 273.15 K  at time = 2020-01-01, lat = 45°S, lon = 0°");
        user.dragOver({2, 1, 2, 2});
        QVERIFY(user.canvas().selection() == (CellRect{2, 1, 2, 2}));
        user.hover(1, 1);
        user.press("Up");
        QCOMPARE(user.canvas().pointedCell().row, 2);
        user.click("profile");
        QCOMPARE(user.label("rowProfileCaption"), "lat = 15°N");

        const std::string png = m_scratch.path("map.png");
        user.exportTo(png, "Slice");
        QCOMPARE(QImage(QString::fromStdString(png)).pixel(1, 3), missingColour);
        user.type("coordinate0", "2020-02");
        QCOMPARE(user.text("coordinate0"), "2020-02-01 06:00");
        user.press("Ctrl+S");
        QCOMPARE(user.text("title"), "sst, time = 2020-02-01 06:00");
    }

    void noMapHasTheColourOfMissingValues() {
        for (const auto& [map, name] : colourMaps())
            QCOMPARE(std::ranges::count(coloursOf(map), missingColour), 0);
    }

    void otherViewsAndReductionsKeepTheMeaning() {
        Driver user;
        showSeaTemperature(user);
        user.clickTab("Montage");
        auto& tiles = user.widget<ui::MontageCanvas>("tiles");
        QCOMPARE(tiles.captionOf(0), "2020-01-01");
        const QRectF first = tiles.pixelsOf(0);
        QCOMPARE(
            tiles.grab().toImage().pixel((first.bottomLeft() + QPointF(first.width() * 0.3, -4)).toPoint()),
            missingColour);
        user.clickTab("Heatmap");
        for (const char* reduction : {"norm", "absmax"}) {
            user.choose("role0", reduction);
            // It is masked in the first step alone.
            QVERIFY(std::ranges::count(coloursOf(ColourMap::Viridis), user.colourOfCell(0, 1)) > 0);
            QVERIFY(user.canvas().describeAxes().contains(QString(reduction) + "(sst) (K)"));
        }
        user.type("slice", "0, ::-2, :");
        user.clickTab("Table");
        const QAbstractItemModel& table = *user.widget<QTableView>("table").model();
        QCOMPARE(table.headerData(1, Qt::Vertical).toString(), "15°S");
        user.click("indices");
        QCOMPARE(table.headerData(1, Qt::Vertical).toString(), "1");
        QVERIFY(commandOf(user).contains("--indices") && ui::Settings::showsIndices());
    }

    void aLineKeepsUnevenDistances() {
        Block depths = Block::allocate(DType::Float64, {4});
        std::ranges::copy(std::array{0.0, 1.0, 2.0, 10.0}, depths.writable<double>().begin());
        Array line = *arrayOf("data", depths);
        line.axes = {{"depth", "m", arrayOf("depth", depths)}};
        Driver user;
        showMade(user, line);
        const auto x = [&](double cell) { return user.canvas().pixelOf({cell + 0.5, 0}).x(); };
        QVERIFY(std::abs((x(3) - x(2)) / (x(1) - x(0)) - 8) < 0.01);
        user.hover(0, 3);
        QCOMPARE(user.label("readout"), "[3] = 10.0  at depth = 10 m");
        user.click("symlog");
        QVERIFY2(user.canvas().describeAxes().contains(": 0, 0.01, 0.1, 1, 10"),
                 qPrintable(user.canvas().describeAxes()));
        QVERIFY(commandOf(user).contains("--symlog"));

        line.axes[0].coordinates = std::make_shared<const Array>(chunkedArray(
            depths, {AxisCuts::every(4, 4)}, [](const Index&) { fail(ErrorKind::Damaged, "bad chunk"); }));
        showMade(user, line);
        QVERIFY(user.canvas().describeAxes().contains("cannot be read): 0, 1, 2, 3"));
        QVERIFY(user.banner().contains("bad chunk"));
    }

    void anAxisTakesLabelsFromAnotherSource() {
        const std::string tokens = m_scratch.write(
            "tokens.npy", npyFile("{'descr': '|S3', 'fortran_order': False, 'shape': (3,)}", "thecatsat"));
        const std::string attention = writeCounting(m_scratch, "attention.npy", {2, 3});
        Driver user;
        user.drop({attention, tokens});
        user.run("labelAxis");
        user.choose("labels", "data in tokens.npy");
        user.click("label");
        const auto isLabelled = [&] {
            user.waitUntilIdle();
            return user.canvas().describeAxes().startsWith("tokens: the, cat, sat");
        };
        QVERIFY(isLabelled());
        QVERIFY(commandOf(user).contains("--axis-labels=1:data --axis-labels-from=1:" +
                                         QString::fromStdString(tokens)));
        QCOMPARE(user.window().exportChoices().at(0).request.items[0].array->axes.at(1).name, "tokens");
        user.window().sources().reload(attention);
        QVERIFY(isLabelled());
        user.window().navigator().goBack();
        QVERIFY(!isLabelled());
        user.window().navigator().goForward();
        QVERIFY(isLabelled());
        user.window().sources().close(tokens);
        QVERIFY(!isLabelled());

        user.window().showSource(attention, ui::ShowAs{.labels = {{0, tokens, "data"}}});
        user.waitUntilIdle();
        QVERIFY(user.window().error() && user.banner().contains("has the shape (3,), and not (2,)"));
    }

    void storedValuesAndItemTypesBelongToTheSource() {
        Driver user;
        showSeaTemperature(user);
        QVERIFY(user.inspector().contains("unit K"));
        QVERIFY(user.inspector().section("Internal attributes", 1).contains("scale_factor"));
        user.click("lock");
        user.click("raw");
        user.window().sources().reload(user.window().shown().location);
        user.waitUntilIdle();
        QCOMPARE(user.window().shown().array->dtype, DType::Int16);
        QVERIFY(commandOf(user).contains("--raw") && !commandOf(user).contains("--range"));

        user.drop(
            {m_scratch.write("bytes.npy", npyFile("{'descr': '|V2', 'fortran_order': False, 'shape': (2,)}",
                                                  "\x80\x3f\x20\x40"))});
        user.choose("itemType", "bfloat16");
        user.hover(0, 1);
        QCOMPARE(user.label("readout"), "[1] = 2.5");
        QVERIFY(commandOf(user).contains("--dtype=bfloat16") && !commandOf(user).contains("--raw"));
        user.choose("itemType", "Untyped bytes");
        QVERIFY(user.window().shown().array->problem());
    }

    void onlyAWriterThatCanIsAskedToCompress() {
        Driver user;
        showSeaTemperature(user);
        user.press("Ctrl+E");
        for (const char* name : {"a.h5", "a.npy"}) {
            user.widget<QLineEdit>("path").setText(name);
            QCOMPARE(user.window().findChild<QCheckBox*>("compress")->isVisible(),
                     writerFor(name).canCompress);
        }
    }
};

const bool hasAxesTest = addSuite<AxesTest>();

} // namespace tg::test

#include "axes_test.moc"
