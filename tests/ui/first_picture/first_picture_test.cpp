#include "tests/support/model.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/compare/pane.h"
#include "ui/features/scan/histogram_plot.h"
#include "ui/state/view_flags.h"
#include "ui/views/montage/montage_canvas.h"
#include "ui/widgets/plot/plane_canvas.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QCommandLineParser>
#include <QTabBar>
#include <QTableView>
#include <QTest>

namespace tg::test {
namespace {

/// Evenly spread from -1 to 1, in no order.
float noiseAt(int64_t position) {
    uint64_t bits = static_cast<uint64_t>(position + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    return static_cast<float>(bits >> 40) / 0x1p23F - 1;
}

ArrayPtr noiseCalled(const std::string& name, const Shape& shape) {
    Block block = Block::allocate(DType::Float32, shape);
    for (int64_t position = 0; float& value : block.writable<float>())
        value = noiseAt(position++);
    return arrayOf(name, block);
}

QString tabsOf(Driver& user) {
    const auto& bar = user.widget<QTabBar>("views");
    QStringList titles;
    for (int tab = 0; tab < bar.count(); ++tab) {
        if (bar.isTabVisible(tab))
            titles << bar.tabText(tab);
    }
    return titles.join(u' ');
}

ColourScale scaleOnShow(Driver& user) {
    return user.window().currentView()->scale().value();
}

void openWith(Driver& user, const std::string& path, const QStringList& words) {
    QCommandLineParser parser;
    ui::declareViewFlags(parser);
    parser.parse(QStringList("tensorglass") + words);
    user.window().showSources({path}, ui::readViewFlags(parser));
    user.waitUntilDrawn();
}

QRgb colourInTile(Driver& user, int64_t tile, QPointF at) {
    auto& tiles = user.widget<ui::MontageCanvas>("tiles");
    const QRectF place = tiles.pixelsOf(tile);
    return tiles.grab().toImage().pixel(
        (place.topLeft() + QPointF(at.x() * place.width(), at.y() * place.height())).toPoint());
}

QString countsOnShow(Driver& user) {
    const QAbstractItemModel& model = *user.widget<QTableView>("classCounts").model();
    QStringList rows;
    for (int row = 0; row < model.rowCount(); ++row)
        rows << model.index(row, 0).data().toString() + ":" + model.index(row, 1).data().toString();
    return rows.join(u' ');
}

} // namespace

class FirstPictureTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    /// Noise of shape (700, 3000), with 500 at [100, 2000], and NaN on a row through the ring around that.
    std::string writeSpiked(const std::string& name, float factor = 1) {
        return writeNpy(m_scratch, name, DType::Float32, {700, 3000}, [=](int64_t i) {
            return factor * (i == 302'000 ? 500 : i / 3000 == 106 ? NAN : noiseAt(i));
        });
    }

    void show(Driver& user, const ArrayPtr& array) {
        user.window().navigator().showArray(
            {user.window().shown().location, user.window().shown().source, array});
        user.waitUntilDrawn();
    }

private Q_SLOTS:
    void signedValuesAreCentredUntilTheUserSaysOtherwise() {
        Driver user;
        user.drop({writeNpy(m_scratch, "signed.npy", DType::Float32, {20, 30},
                            [](int64_t i) { return i == 5 ? 2.0F : noiseAt(i); })});
        QCOMPARE(scaleOnShow(user), (ColourScale{ColourMap::BlueRed, false, -2, 2}));
        user.click("log");
        QCOMPARE(scaleOnShow(user).map, ColourMap::Viridis);
        user.click("log");
        QCOMPARE(scaleOnShow(user).map, ColourMap::BlueRed);
        user.drop({writeCounting(m_scratch, "positive.npy", {9, 9})});
        QCOMPARE(scaleOnShow(user), (ColourScale{ColourMap::Viridis, false, 0, 80}));

        user.choose("map", "Magma");
        show(user, noiseCalled("a", {10, 30}));
        QCOMPARE(scaleOnShow(user).map, ColourMap::Magma);
        user.choose("map", "Automatic");
        QCOMPARE(scaleOnShow(user).map, ColourMap::BlueRed);
        user.click("centre");
        QCOMPARE(scaleOnShow(user).map, ColourMap::Viridis);
        QVERIFY(scaleOnShow(user).low != -scaleOnShow(user).high);
    }

    void pointingIntoARingReadsTheOutlier() {
        Driver user;
        user.drop({writeSpiked("spiked.npy")});
        user.hover(101, 2016);
        user.waitUntil([&] { return user.label("readout") == "[100, 2000] = 500.0"; }, "the outlier's value");
    }

    void anOutlierIsClippedNamedAndRinged() {
        Driver user;
        user.drop({writeSpiked("spiked.npy")});
        QVERIFY(!user.widget<ui::HistogramPlot>("histogram").histogram().counts.empty());
        const ColourScale clipped = scaleOnShow(user);
        // The 2nd to the 98th percentile is ±0.96, and a quarter of that span lies on each side.
        QVERIFY(std::abs(clipped.high - 1.44) < 0.03 && clipped.low == -clipped.high);
        QVERIFY(clipped.above == 500 && !clipped.below);
        QVERIFY2(user.label("legend").contains("values reach 500"), qPrintable(user.label("legend")));
        QVERIFY2(user.canvas().describeAxes().endsWith(", 500"), qPrintable(user.canvas().describeAxes()));
        const auto& canvas = static_cast<ui::PlaneCanvas&>(user.canvas());
        QCOMPARE(canvas.outliers().size(), 1U);
        QVERIFY(canvas.outliers()[0].contains(100, 2000));
        const int64_t nans = countOf(user.canvasImage(), nanColour);

        user.window().resize(user.window().size() + QSize(130, 70));
        user.waitUntilDrawn();
        QCOMPARE(scaleOnShow(user), clipped);
        Driver other;
        openWith(other, m_scratch.path("spiked.npy"), user.window().commandLine().words.mid(2));
        QCOMPARE(scaleOnShow(other), clipped);
        other.run("clipOutliers");
        QCOMPARE(scaleOnShow(other), (ColourScale{ColourMap::BlueRed, false, -500, 500}));
        QVERIFY(!other.label("legend").contains("Clipped"));
        QVERIFY(!other.window().commandLine().words.contains("--clip"));
        QVERIFY(nans >= countOf(other.canvasImage(), nanColour) * 99 / 100 && nans > 300);
        other.drop({writeCounting(m_scratch, "next.npy", {9, 9})});
        QCOMPARE(scaleOnShow(other).map, ColourMap::Viridis);
    }

    void flagsThatSetTheScaleSetAllOfIt() {
        const std::string path = writeNpy(m_scratch, "small.npy", DType::Float32, {20, 30}, [](int64_t i) {
            return i == 5 ? 50 : i == 6 ? -1 : noiseAt(i);
        });
        const auto scaleWith = [&](const QStringList& flags) {
            Driver user;
            openWith(user, path, flags);
            return scaleOnShow(user);
        };
        QCOMPARE(scaleWith({"--colours=viridis"}), (ColourScale{ColourMap::Viridis, false, -1, 50}));
        QCOMPARE(scaleWith({"--no-clip"}), (ColourScale{ColourMap::BlueRed, false, -50, 50}));
        QCOMPARE(scaleWith({"--colours=magma", "--clip"}).above, 50);
        QCOMPARE(scaleWith({"--range=0,2"}),
                 (ColourScale{.map = ColourMap::Viridis, .low = 0, .high = 2, .below = -1, .above = 50}));
    }

    void anExportedPngHasTheColoursOnShow() {
        Driver user;
        user.drop({writeNpy(m_scratch, "exported.npy", DType::Float32, {20, 30},
                            [](int64_t i) { return i == 5 ? 50 : noiseAt(i); })});
        const QRgb onShow = user.colourOfCell(12, 20);
        user.exportTo(m_scratch.path("exported.png"));
        QCOMPARE(QImage(QString::fromStdString(m_scratch.path("exported.png"))).pixel(20, 12), onShow);
    }

    void aComparisonIsClippedAsOne() {
        Driver user;
        user.drop({writeSpiked("a.npy"), writeSpiked("b.npy", 0.9F)});
        user.waitUntilIdle();
        user.press("Ctrl+Shift+D");
        user.waitUntil([&] { return user.view() == "Compare"; }, "the comparison");
        user.waitUntilIdle();
        const auto scaleIn = [&](const char* pane) {
            return user.widget<ui::Pane>(pane).view()->scale().value();
        };
        QCOMPARE(scaleIn("paneA").map, ColourMap::BlueRed);
        QVERIFY(scaleIn("paneA").high < 2 && scaleIn("paneB").high == scaleIn("paneA").high);
        QCOMPARE(*scaleIn("paneA").above + *scaleIn("paneB").above, 950);
        QVERIFY(scaleIn("paneDifference").high < 0.2 && scaleIn("paneDifference").isClipped());
        user.click("clip");
        QCOMPARE(scaleIn("paneB").high, 500);
        QCOMPARE(scaleIn("paneDifference").high, 50);
    }

    void filtersOpenAsAMontage() {
        Driver user;
        // Filter 3 is faint, and has one red cell at its top right.
        user.drop({writeNpy(m_scratch, "rgb.npy", DType::Float32, {16, 3, 5, 5}, [](int64_t i) {
            return i / 75 != 3 ? noiseAt(i) : i % 75 == 4 ? 0.001F : 0.0F;
        })});
        QCOMPARE(user.view(), "Montage");
        QCOMPARE(colourInTile(user, 3, {0.9, 0.1}), qRgb(255, 0, 0));
        const QStringList command = user.window().commandLine().words;
        QVERIFY(command.contains("--per-tile") && command.contains("--axes=tiles,channels,rows,columns"));

        const auto rolesOf = [&](const char* name, const Shape& shape) {
            show(user, noiseCalled(name, shape));
            const QString roles = user.window().commandLine().words.filter("--axes=").value(0).mid(7);
            return user.view() == "Montage" ? roles : user.view();
        };
        QCOMPARE(rolesOf("conv2.weight", {32, 16, 3, 3}), "tiles,index,rows,columns");
        QCOMPARE(rolesOf("onnx::Conv_12", {8, 3, 3, 3}), "tiles,channels,rows,columns");
        QCOMPARE(rolesOf("patch.proj.weight", {12, 3, 16, 16}), "tiles,channels,rows,columns");
        QCOMPARE(rolesOf("conv1/kernel:0", {7, 7, 3, 64}), "rows,columns,channels,tiles");
        QCOMPARE(rolesOf("layers/conv2d/vars/0", {3, 3, 32, 32}), "rows,columns,index,tiles");
        QCOMPARE(rolesOf("depthwise_kernel", {3, 3, 32, 1}), "rows,columns,tiles,index");
        QCOMPARE(rolesOf("stem.weight", {64, 7, 7, 3}), "tiles,rows,columns,channels");
        QCOMPARE(rolesOf("pointwise.weight", {32, 16, 1, 1}), "Heatmap");
        QCOMPARE(rolesOf("attn_weights", {8, 12, 16, 16}), "Heatmap");
        QCOMPARE(rolesOf("batch", {3, 3, 64, 64}), "Image");
    }

    void eachFilterIsCentredOnItsOwnRange() {
        const std::string path = writeNpy(m_scratch, "grey.npy", DType::Float32, {8, 4, 3, 3}, [](int64_t i) {
            return i / 36 != 2 ? noiseAt(i) : i % 36 == 0 ? -0.001F : 0.0F;
        });
        Driver user;
        user.drop({path});
        QCOMPARE(colourInTile(user, 2, {0.15, 0.15}), coloursOf(ColourMap::BlueRed).front());
        QCOMPARE(colourInTile(user, 2, {0.5, 0.5}), coloursOf(ColourMap::BlueRed)[128]);
        openWith(user, path, {"--view=montage"});
        QVERIFY(!user.widget<QAbstractButton>("perTile").isChecked());
        openWith(user, path, {"--axes=frames,index,rows,columns"});
        QCOMPARE(user.view(), "Heatmap");
    }

    void labelsOpenAsClassCounts() {
        Driver user;
        const QAbstractItemModelTester tester(user.window().findChild<QTableView*>("classCounts")->model());
        const std::string path = writeNpy(m_scratch, "y_train.npy", DType::Int64, {10},
                                          [](int64_t i) -> int64_t { return i < 7 ? 4 : i - 8; });
        user.drop({path});
        QCOMPARE(user.view(), "Counts");
        QCOMPARE(countsOnShow(user), "-1:1 0:1 1:1 4:7");
        user.type("slice", "5:8");
        QCOMPARE(countsOnShow(user), "-1:1 4:2");
        openWith(user, path, {"--zoom=2,0,0"});
        QCOMPARE(user.view(), "Line");
        user.window().showSource(user.window().shown().location, ui::ShowAs{.view = "counts"});
        user.window().showSource(user.window().shown().location, ui::ShowAs{});
        user.waitUntilDrawn();
        user.window().showSource(user.window().shown().location, ui::ShowCell{"data", {8}});
        user.waitUntilDrawn();
        QCOMPARE(user.view(), "Line");

        Array named = *arrayOf("kind", blockOf<uint8_t>(DType::UInt8, {4}, {1, 0, 1, 0}));
        named.categories = std::make_shared<const Categories>(Categories{{0, "<b>cat"}, {1, "dog"}});
        named.validity = arrayOf("", blockOf<uint8_t>(DType::Bool, {4}, {1, 1, 1, 0}));
        show(user, std::make_shared<const Array>(named));
        QCOMPARE(countsOnShow(user), "0 <b>cat:1 1 dog:2 (missing):1");
    }

    void theValuesOverruleTheName() {
        Driver user;
        const auto viewOf = [&](const char* name, const std::function<int32_t(int64_t)>& valueAt) {
            user.drop({writeNpy(m_scratch, name, DType::Int32, {3000}, valueAt)});
            return user.view();
        };
        QCOMPARE(viewOf("shuffled.npy", [](int64_t i) { return static_cast<int32_t>(5 + 5 * noiseAt(i)); }),
                 "Counts");
        QCOMPARE(viewOf("sorted.npy", [](int64_t i) { return static_cast<int32_t>(i / 1000); }), "Counts");
        QCOMPARE(viewOf("wave.npy", [](int64_t i) { return static_cast<int32_t>(i / 50 % 4); }), "Line");
        QCOMPARE(viewOf("labels.npy", [](int64_t i) { return static_cast<int32_t>(i * 7); }), "Line");
    }

    void aReductionToOneAxisIsALine() {
        const std::string path = writeCounting(m_scratch, "plane.npy", {6, 10});
        Driver user;
        user.drop({path});
        user.choose("role0", "mean");
        QCOMPARE(user.view(), "Line");
        QCOMPARE(scaleOnShow(user), (ColourScale{.low = 25, .high = 34}));
        user.choose("role0", "rows");
        QCOMPARE(user.view(), "Heatmap");
        user.choose("role1", "max");
        QCOMPARE(scaleOnShow(user), (ColourScale{.low = 9, .high = 59}));
        user.choose("role1", "frames");
        QCOMPARE(user.canvas().spec().allCells(), (CellRect{0, 0, 6, 10}));
        openWith(user, path, {"--axes=rows,sum"});
        QCOMPARE(user.view(), "Line");
        openWith(user, path, {"--axes=rows,sum", "--view=heatmap"});
        QCOMPARE(user.view(), "Heatmap");
    }

    void onlyTheViewsThatSuitHaveTabs() {
        Driver user;
        user.drop({writeCounting(m_scratch, "vector.npy", {20})});
        QCOMPARE(tabsOf(user), "Line Table");
        const auto tabsFor = [&](const char* name, const Shape& shape) {
            show(user, noiseCalled(name, shape));
            return tabsOf(user);
        };
        QCOMPARE(tabsFor("conv1.weight", {16, 3, 5, 5}), "Heatmap Table Montage");
        QCOMPARE(tabsFor("word_embeddings.weight", {500, 48}), "Heatmap Table Map");
        QCOMPARE(tabsFor("loss", {}), "Table");
        QCOMPARE(tabsFor("fc1.weight", {48, 784}), "Heatmap Table");
        for (const char* view : {"Image", "Line", "Montage", "Lines"}) {
            user.clickTab(view); // Through the menu.
            QCOMPARE(user.view(), view);
        }
    }

    void aStackOpensOnAWeight() {
        for (const std::string step : {"run/step_1/", "run/step_2/"}) {
            writeCounting(m_scratch, step + "bias.npy", {8});
            writeCounting(m_scratch, step + "weight.npy", {8, 4, 3, 3});
        }
        Driver user;
        user.window().sources().interpret(m_scratch.path("run"), {.isStacked = true});
        user.window().showSource(m_scratch.path("run"));
        user.waitUntilDrawn();
        QVERIFY(user.window().shown().array->name.starts_with("weight"));
        QCOMPARE(user.view(), "Montage");
        QCOMPARE(user.text("slice"), "1, :, 0, :, :");
    }
};

const bool hasFirstPictureTest = addSuite<FirstPictureTest>();

} // namespace tg::test

#include "first_picture_test.moc"
