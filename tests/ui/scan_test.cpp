#include "core/export/export.h"
#include "core/source/listed_source.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/scan/histogram_plot.h"
#include "ui/features/scan/overview_model.h"
#include "ui/state/badges.h"
#include "ui/views/view.h"

#include <QAbstractItemModelTester>
#include <QFileDialog>
#include <QHeaderView>
#include <QPushButton>
#include <QTableView>
#include <QTest>

#include <cmath>
#include <numeric>

namespace tg::test {
namespace {

/// `first` has NaN at `nanAt` and at [4, 5, 9], and `last` has an Inf and the maximum.
std::string writeModel(const Scratch& scratch, int64_t nanAt = 105) {
    std::vector<float> first(300, 1);
    first[0] = -4;
    first[nanAt] = first[299] = NAN;
    ExportRequest request;
    for (const auto& [name, block] : {std::pair("first", blockOf(DType::Float32, {5, 6, 10}, first)),
                                      {"=ones", blockOf<int32_t>(DType::Int32, {3}, {1, 1, 1})},
                                      {"last", blockOf<double>(DType::Float64, {2, 2}, {0, 9, INFINITY, 2})}})
        request.items.push_back({name, arrayOf(name, block), Slice::all(block.shape)});
    TestJob job;
    exportArrays(request, scratch.path("made.npz"), job);
    QFile::remove(QString::fromStdString(scratch.path("model.npz")));
    QFile::rename(QString::fromStdString(scratch.path("made.npz")),
                  QString::fromStdString(scratch.path("model.npz")));
    return scratch.path("model.npz");
}

void awaitLabelAndPicture(Driver& driver, const QString& name, const QString& text) {
    driver.waitUntil([&] { return driver.label(name) == text && driver.window().isDrawn(); },
                     text.toStdString());
}

/// Presses `key`, and gives the array and the cell that it leads to.
QString stopAfter(Driver& driver, const QString& key, const QString& status) {
    driver.press(key);
    driver.waitUntilIdle();
    awaitLabelAndPicture(driver, "findStatus", status);
    driver.waitUntilIdle();
    return QString::fromStdString(driver.window().shown().array->name) +
           driver.label("readout").section(" = ", 0, 0);
}

std::pair<double, double> colourRange(Driver& driver) {
    const ColourScale scale = driver.window().currentView()->scale().value();
    return {scale.low, scale.high};
}

void awaitHistogramOf(Driver& driver, int64_t count) {
    driver.waitUntil(
        [&] {
            const auto& counts = driver.widget<ui::HistogramPlot>("histogram").histogram().counts;
            return std::accumulate(counts.begin(), counts.end(), int64_t{0}) == count;
        },
        "the histogram");
}

} // namespace

class ScanTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void badgesAndWalksEveryMatch() {
        const Scratch scratch;
        Driver driver;
        driver.drop({writeModel(scratch)});
        const auto badges = [&] { return driver.window().badges().of(driver.window().shown().location); };
        driver.waitUntil([&] { return badges().size() == 3; }, "the badges");
        QVERIFY(badges() == (ui::Badges::ByName{{"first", {.hasNan = true}},
                                                {"=ones", {.isConstant = true}},
                                                {"last", {.hasInf = true}}}));
        QCOMPARE(stopAfter(driver, "F3", "1 of 3 in 2 arrays"), "first[1, 4, 5]");
        QCOMPARE(driver.label("findPlace"), "[1, 4, 5] = nan");
        QCOMPARE(stopAfter(driver, "F3", "2 of 3 in 2 arrays"), "first[4, 5, 9]");
        QCOMPARE(stopAfter(driver, "F3", "3 of 3 in 2 arrays"), "last[1, 0]");
        QCOMPARE(stopAfter(driver, "F3", "1 of 3 in 2 arrays"), "first[1, 4, 5]");
        QCOMPARE(stopAfter(driver, "Shift+F3", "3 of 3 in 2 arrays"), "last[1, 0]");
        driver.choose("findKind", "Minimum");
        QCOMPARE(stopAfter(driver, "F3", "1 of 1 in 1 array"), "first[0, 0, 0]");
        driver.choose("findKind", "Above");
        QVERIFY(driver.label("findStatus").startsWith("Type a number"));
        QTest::keyClick(&driver.widget<QWidget>("findKind"), '7');
        QCOMPARE(driver.text("findThreshold"), "7");
        driver.type("findThreshold", "1.5");
        driver.waitUntilIdle();
        QCOMPARE(stopAfter(driver, "F3", "2 of 3 in 1 array"), "last[1, 0]");

        Q_EMIT driver.window().findWanted(ui::FindTarget::Min);
        driver.waitUntilIdle();
        QCOMPARE(stopAfter(driver, "F3", "1 of 1"), "last[0, 0]");
    }

    void followsAReload() {
        const Scratch scratch;
        Driver driver;
        driver.drop({writeModel(scratch)});
        QCOMPARE(stopAfter(driver, "F3", "1 of 3 in 2 arrays"), "first[1, 4, 5]");
        writeModel(scratch, 299);
        driver.press("F5");
        awaitLabelAndPicture(driver, "findStatus", "2 matches in 2 arrays");
        QCOMPARE(stopAfter(driver, "F3", "2 matches in 2 arrays"), "first[4, 5, 9]");
    }

    void sortsShowsAndExportsTheOverview() {
        const Scratch scratch;
        Driver driver;
        driver.drop({writeModel(scratch)});
        driver.press("F4");
        auto& table = driver.widget<QTableView>("overviewTable");
        const QAbstractItemModelTester tester(table.model());
        awaitLabelAndPicture(driver, "overviewSummary",
                             "3 arrays · 307 values · 1.2 KiB · 2 with NaN or Inf");
        const int max = static_cast<int>(ui::OverviewColumn::Max);
        table.setCurrentIndex(table.model()->index(0, max));
        driver.press("S");
        QCOMPARE(table.model()->index(0, max).data().toString(), "9");
        QCOMPARE(table.currentIndex().siblingAtColumn(0).data().toString(), "first");
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualRect(table.model()->index(0, 0)).center());
        driver.waitUntilDrawn();
        QCOMPARE(driver.window().shown().array->name, "last");

        driver.click("overviewExport");
        auto& dialog = driver.widget<QFileDialog>({});
        Q_EMIT dialog.fileSelected(QString::fromStdString(scratch.path("out.csv")));
        dialog.close();
        driver.waitUntilIdle();
        const QStringList lines = QString::fromStdString(readFile(scratch.path("out.csv"))).split(u'\n');
        QVERIFY(lines[1].startsWith("last,float64,\"(2, 2)\",4,32,0,1,1,0.25,0.0,9.0,"));
        QVERIFY(lines[3].startsWith("'=ones,int32,"));
    }

    void sortsLargeIntegersExactly() {
        std::vector<ArrayPtr> arrays{arrayOf("empty", Block::allocate(DType::Int64, {0}))};
        for (const int64_t step : {2, 0, 1})
            arrays.push_back(arrayOf(std::to_string(step),
                                     blockOf<int64_t>(DType::Int64, {1}, {(int64_t{1} << 60) + step})));
        ui::OverviewModel model;
        model.setScan(std::make_shared<SourceScan>(arrays));
        model.sort(static_cast<int>(ui::OverviewColumn::Min), Qt::AscendingOrder);
        TestJob job;
        model.scan()->run(false, job);
        model.catchUp();
        QCOMPARE(model.order(), (std::vector<size_t>{2, 3, 1, 0}));
    }

    void clipsAnOutlierAndMovesHandles() {
        const Scratch scratch;
        Driver driver;
        driver.drop({writeNpy(scratch, "outlier.npy", DType::Float32, {2, 10, 10},
                              [](int64_t i) { return i == 99 ? 1e30F : static_cast<float>(i); })});
        awaitHistogramOf(driver, 100);
        driver.choose("histogramClip", "Clip 0.1 %");
        awaitHistogramOf(driver, 98);
        QCOMPARE(colourRange(driver), std::pair(1.0, 98.0));
        driver.choose("histogramExtent", "Whole array");
        awaitHistogramOf(driver, 198);
        QCOMPARE(colourRange(driver), std::pair(1.0, 199.0));

        driver.press("Ctrl+H");
        driver.press("Shift+Left");
        QCOMPARE(colourRange(driver).second, 179.2);
        auto& plot = driver.widget<ui::HistogramPlot>("histogram");
        const QPoint middle = plot.rect().center();
        QTest::mousePress(&plot, Qt::LeftButton, {}, {6, middle.y()});
        QMouseEvent move(QEvent::MouseMove, middle, plot.mapToGlobal(middle), Qt::NoButton, Qt::LeftButton,
                         {});
        QApplication::sendEvent(&plot, &move);
        QTest::mouseRelease(&plot, Qt::LeftButton, {}, middle);
        QVERIFY(std::abs(colourRange(driver).first - 100) < 3);
        driver.press("0");
        driver.click("clip");
        QCOMPARE(colourRange(driver), std::pair(0.0, double{1e30F}));

        driver.click("log");
        awaitHistogramOf(driver, 199);
        QCOMPARE(plot.histogram().below, 1);
        QCOMPARE(static_cast<double>(plot.histogram().bins.edges[32]), std::sqrt(double{1e30F}));
    }

    void readsNothingCostlyUntilAsked() {
        const Scratch scratch;
        const auto bytes =
            std::make_shared<CountingSource>(blockOf<float>(DType::Float32, {2, 2}, {1, 2, NAN, 4}).data);
        Array far = packedArray(DType::Float32, {2, 2}, bytes);
        far.readWarning = "It is far away.";
        Driver driver;
        driver.window().sources().addAdapter([&](const Location&, const SourcePtr&, Job&) {
            return listedSource({.format = "far", .arrays = {far}});
        });
        driver.drop({writeCounting(scratch, "any.npy", {1})});
        driver.press("F4");
        driver.press("F3");
        awaitLabelAndPicture(driver, "findStatus", "No match in what was read");
        QVERIFY(driver.label("findOmissions").contains("It is far away."));
        driver.waitUntil(
            [&] { return driver.window().findChild<QPushButton*>("histogramCompute")->isVisible(); },
            "the offer");
        driver.waitUntilIdle();
        QCOMPARE(bytes->reads.load(), 0);
        driver.click("findConsent");
        awaitLabelAndPicture(driver, "findStatus", "1 of 1");
        driver.click("histogramCompute");
        awaitHistogramOf(driver, 3);
    }
};

const bool hasScanTest = addSuite<ScanTest>();

} // namespace tg::test

#include "scan_test.moc"
