#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/compare/pane.h"
#include "ui/features/scan/histogram_plot.h"
#include "ui/features/scan/overview_model.h"
#include "ui/state/badges.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QProcess>
#include <QTableView>
#include <QTest>
#include <QTreeView>

#include <cmath>
#include <filesystem>

namespace tg::test {
namespace {

/// Gathers what a widget has been asked to repaint.
struct Repainted : QObject {
    QRegion region;

    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() == QEvent::Paint)
            region += static_cast<QPaintEvent*>(event)->region();
        return false;
    }
};

} // namespace

/// Features that are used at the same time.
class TogetherTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    void rewrite(Driver& user, const std::string& name, const Shape& shape) {
        const SourcePtr old = user.window().shown().source;
        std::filesystem::rename(writeCounting(m_scratch, "next.npy", shape), m_scratch.path(name));
        user.waitUntil([&] { return user.window().shown().source != old; }, "the reload");
        user.waitUntilDrawn();
    }

    /// B differs from A by 2 at [0, 0, 1], and by `spike` at [2, 3, 4].
    std::string compareWithSpike(Driver& user, float spike) {
        std::string b = writeNpy(m_scratch, "it's b.npy", DType::Float32, {3, 8, 8}, [&](int64_t i) {
            return static_cast<float>(i) + (i == 156 ? spike : i == 1 ? -2.0F : 0.0F);
        });
        compare(user, writeCounting(m_scratch, "a.npy", {3, 8, 8}), b);
        return b;
    }

    static void compare(Driver& user, const std::string& a, const std::string& b) {
        user.drop({a, b});
        user.waitUntilIdle();
        user.press("Ctrl+Shift+D");
        user.waitUntilIdle();
    }

    std::string writeDays(const std::string& name, const std::string& unit, int64_t perDay) {
        const auto dtype = dtypeNamed("datetime64[" + unit + "]").value_or(DType::Int64);
        return writeNpy(m_scratch, name, dtype, {3, 4}, [&](int64_t i) { return 2 * i * perDay; });
    }

private Q_SLOTS:
    void keepsAnotherShapeWhileTheArrayGrows() {
        Driver user;
        user.drop({writeCounting(m_scratch, "grows.npy", {120})});
        user.press("Ctrl+Shift+L");
        user.type("shape", "-1, 6, 10");
        user.type("slice", "1, ::2");
        rewrite(user, "grows.npy", {300});
        QCOMPARE(user.text("shape"), "5, 6, 10");
        QCOMPARE(user.text("slice"), "1, ::2, :");
        rewrite(user, "grows.npy", {7, 5, 6});
        QVERIFY(user.banner().contains("no longer fit the shape (5, 6, 10)"));
        QCOMPARE(user.text("slice"), "0, :, :");
    }

    void keepsTheSliceAndReductionWhileTheArrayShrinks() {
        Driver user;
        user.drop({writeCounting(m_scratch, "shrinks.npy", {9, 2, 5, 6})});
        user.type("slice", "8, :, :, 1:");
        user.choose("role1", "mean");
        rewrite(user, "shrinks.npy", {4, 2, 5, 6});
        QCOMPARE(user.label("sliceResult"), "→ (2, 5, 5) float32 → mean (5, 5)");
        user.hover(0, 0);
        QCOMPARE(user.label("readout"), "mean of [3, :, 0, 1] = 196.0");
    }

    void keepsWhatIsBeingTypedThroughAReload() {
        Driver user;
        user.drop({writeCounting(m_scratch, "typing.npy", {5, 6})});
        for (const auto& [shortcut, box] :
             {std::pair("Ctrl+L", "slice"), std::pair("Ctrl+Shift+L", "shape")}) {
            user.press(shortcut);
            QTest::keyClicks(QApplication::focusWidget(), "2, ");
            rewrite(user, "typing.npy", {5, 6});
            QCOMPARE(user.text(box), "2, ");
        }
    }

    void repaintsTheRowThatGetsABadge() {
        Driver user;
        user.drop({writeCounting(m_scratch, "badged.npy", {5, 6})});
        user.waitUntilIdle();
        const auto& tree = user.widget<QTreeView>("tree");
        tree.viewport()->repaint();
        QApplication::processEvents();
        Repainted repainted;
        tree.viewport()->installEventFilter(&repainted);
        user.window().badges().add(user.window().shown().location, {0});
        QTRY_VERIFY(repainted.region.contains(tree.visualRect(tree.currentIndex()).center()));
    }

    void findsANanInATableOfRecords() {
        const std::array<float, 4> values{1, NAN, NAN, 4};
        std::string header =
            "{'descr': [('x', '<f4'), ('y', '<f4')], 'fortran_order': False, 'shape': (2,), }";
        header.resize(117, ' ');
        Driver user;
        user.drop({m_scratch.write(
            "records.npy", std::string("\x93NUMPY\1\0\x76\0", 10) + header + "\n" +
                               std::string(reinterpret_cast<const char*>(values.data()), sizeof values))});
        user.clickInTree("data");
        user.press("Ctrl+Shift+F");
        user.choose("findScope", "in this array");
        for (const QString place : {"[1] = nan", "[0] = nan"}) {
            user.press("F3");
            user.waitUntilIdle();
            QCOMPARE(user.label("findPlace"), place);
        }
    }

    void labelsTheHistogramAndMeanOfTimesWithTimes() {
        Driver user;
        user.drop({writeDays("days.npy", "D", 1)});
        const auto& plot = user.widget<ui::HistogramPlot>("histogram");
        user.waitUntil([&] { return !plot.histogram().counts.empty(); }, "the histogram");
        const auto& edges = plot.histogram().bins.edges;
        QCOMPARE(plot.textsOf(edges.front(), edges.back()),
                 std::pair(QString("1970-01-01"), QString("1970-01-23")));
        user.press("F4");
        const QAbstractItemModel& table = *user.widget<QTableView>("overviewTable").model();
        QTRY_COMPARE(table.index(0, static_cast<int>(ui::OverviewColumn::Mean)).data().toString(),
                     "1970-01-12");
    }

    void offersTheHistogramOfASliceAgainAfterTheGallery() {
        Driver user;
        user.drop({writeCounting(m_scratch, "images.npy", {20, 8, 8})});
        user.clickTab("Gallery");
        user.clickTab("Montage");
        QVERIFY(user.widget<QComboBox>("histogramExtent").isEnabled());
    }

    void goesBackTwiceOnTwoQuickClicks() {
        Driver user;
        user.drop({writeCounting(m_scratch, "back.npy", {5, 6})});
        user.clickTab("Line");
        user.clickTab("Table");
        for (const auto type : {QEvent::MouseButtonPress, QEvent::MouseButtonDblClick}) {
            QMouseEvent click(type, {}, {}, Qt::BackButton, Qt::BackButton, {});
            QApplication::sendEvent(&user.window(), &click);
            user.waitUntilDrawn();
        }
        QCOMPARE(user.view(), "Heatmap");
    }

    void goesForwardAgainFromAnArrayThatHasGone() {
        Driver user;
        const std::string gone = writeCounting(m_scratch, "run/gone.npy", {5, 6});
        writeCounting(m_scratch, "run/stays.npy", {7, 8});
        user.drop({m_scratch.path("run")});
        user.clickInTree("stays");
        const SourcePtr old = user.window().shown().source;
        std::filesystem::remove(gone);
        user.press("F5");
        user.waitUntil([&] { return user.window().shown().source != old; }, "the reload");
        user.press("Ctrl+[");
        QVERIFY(user.window().error());
        user.press("Ctrl+]");
        QVERIFY(!user.window().error());
    }

    void givesTheFocusBackAfterGoTo() {
        Driver user;
        user.drop({writeCounting(m_scratch, "focus.npy", {5, 6})});
        user.press("F6");
        const QWidget* before = QApplication::focusWidget();
        user.press("Ctrl+P");
        user.type("goTo", "data");
        QCOMPARE(QApplication::focusWidget(), before);
    }

    void namesTheComplexPartInAFigure() {
        Driver user;
        user.drop({writeNpy(m_scratch, "complex.npy", DType::Complex64, {5, 6}, [](int64_t i) {
            return std::array{static_cast<float>(i), 1.0F};
        })});
        user.window().currentView()->setDisplay({.part = ComplexPart::Phase});
        user.waitUntilDrawn();
        user.press("Ctrl+S");
        QCOMPARE(user.text("title"), "phase of data[:, :]");
    }

    void goesToTheLargestDifference() {
        for (const auto& [spike, value] : {std::pair(7.0F, "-7.0"), std::pair(NAN, "nan")}) {
            Driver user;
            compareWithSpike(user, spike);
            user.press("D");
            user.waitUntilIdle();
            QCOMPARE(user.label("readout"), QString("[2, 3, 4] = %1  in A − B").arg(value));
        }
    }

    void savesAComparisonAsAFigure() {
        Driver user;
        compareWithSpike(user, 7);
        const QString path = QString::fromStdString(m_scratch.path("compared.png"));
        user.press("Ctrl+S");
        user.type("path", path);
        user.waitUntilIdle();
        QVERIFY(QImage(path).width() / 3 > 2 * user.widget<ui::Pane>("paneA").width());
    }

    void callsNoValueOfAnUnreducedBAMean() {
        Driver user;
        compare(user, writeCounting(m_scratch, "long.npy", {6, 8, 8}),
                writeCounting(m_scratch, "short.npy", {5, 8, 8}));
        user.choose("role0", "mean");
        user.widget<ui::Pane>("paneB").view()->markCell({1, 2, 1, 1});
        user.waitUntilIdle();
        QCOMPARE(user.label("readout"), "B[0, 1, 2] = 10.0  in B");
    }

    void marksAStaleB() {
        Driver user;
        std::filesystem::resize_file(compareWithSpike(user, 7), 200);
        user.waitUntil([&] { return user.label("diffSummary").startsWith("B is stale"); }, "the mark");
        user.waitUntilIdle();
        QCOMPARE(user.label("paneBTitle"), "B · stale · it's b.npy");
        QVERIFY(user.widget<ui::Pane>("paneB").overview());
    }

    void givesTimesOfTwoUnitsAScaleEach() {
        Driver user;
        compare(user, writeDays("days.npy", "D", 1), writeDays("hours.npy", "h", 24));
        QCOMPARE(user.widget<ui::Pane>("paneA").view()->scale(), (ColourScale{.low = 0, .high = 22}));
        QCOMPARE(user.widget<ui::Pane>("paneB").view()->scale(), (ColourScale{.low = 0, .high = 22 * 24}));
    }

    void failsAScreenshotWhoseBIsMissing() {
        const QStringList arguments{QString::fromStdString(writeCounting(m_scratch, "lone.npy", {4})),
                                    "--compare", QString::fromStdString(m_scratch.path("missing.npy")),
                                    "--screenshot", QString::fromStdString(m_scratch.path("lone.png"))};
        QCOMPARE(QProcess::execute(QString::fromStdString(program("tensorglass")), arguments), 2);
    }

    void copiesACommandThatReopensAComparison() {
        Driver user;
        compareWithSpike(user, 7);
        user.type("atol", "0.5");
        user.waitUntilIdle();
        user.press("Ctrl+Alt+C");
        const QString line = QApplication::clipboard()->text();
        QVERIFY(line.contains("--atol=0.5") && line.contains("--view=compare"));
        // The screenshot fails if the view that was asked for is not on screen.
        const QString script = R"(tensorglass() { "$0" "$@"; }; )" + line + R"( --screenshot "$1")";
        QCOMPARE(QProcess::execute("bash", {"-c", script, QString::fromStdString(program("tensorglass")),
                                            QString::fromStdString(m_scratch.path("reopened.png"))}),
                 0);
    }
};

const bool togetherRegistered = addSuite<TogetherTest>();

} // namespace tg::test

#include "together_test.moc"
