#include "core/render/colours/colour_map.h"
#include "core/source/listed_source.h"
#include "core/source/stacked_source.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/suites.h"
#include "ui/features/timeline/step_curves.h"
#include "ui/features/timeline/step_heatmap.h"
#include "ui/state/badges.h"

#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>
#include <QTest>
#include <QToolButton>

namespace tg::test {
namespace {

constexpr Interpretation asSteps{.isStacked = true};

/// A safetensors file of `bias` (4,) and `weight` (4, 25), all equal to `value` but for any NaN at [3, 17].
std::string checkpoint(float value, bool hasNan = false) {
    std::vector<float> values(104, value);
    values[4 + 3 * 25 + 17] = hasNan ? NAN : value;
    const std::string header = R"({"bias": {"dtype": "F32", "shape": [4], "data_offsets": [0, 16]},)"
                               R"( "weight": {"dtype": "F32", "shape": [4, 25], "data_offsets": [16, 416]}})";
    return static_cast<char>(header.size()) + std::string(7, '\0') + header +
           std::string(reinterpret_cast<const char*>(values.data()), 416);
}

/// Under another name first, as a careful job does.
void saveStep(const Scratch& scratch, int number, const std::string& bytes) {
    QDir(QString::fromStdString(scratch.path())).mkpath("run");
    std::filesystem::rename(scratch.write("draft", bytes),
                            scratch.path(fmt::format("run/step_{}.safetensors", number)));
}

void awaitHeadline(Driver& user, const QString& start) {
    const auto* headline = user.window().findChild<QLabel*>("timelineHeadline");
    user.waitUntil([&] { return headline->text().startsWith(start); }, start.toStdString());
    user.waitUntilIdle();
}

void openRun(Driver& user, const Scratch& scratch) {
    for (int step = 1; step <= 3; ++step)
        saveStep(scratch, 100 * step, checkpoint(static_cast<float>(step)));
    user.window().showSources({Location(scratch.path("run"))}, ui::ShowArray{}, asSteps);
    awaitHeadline(user, "No NaN or Inf in 2 tensors over 3 steps");
}

/// Steps that lie in memory, under a made location.
void supplyRun(Driver& user, const Scratch& scratch, const std::vector<Step>& steps) {
    const Location location(scratch.path("made"));
    user.window().sources().supply(location, [steps](Job& job) { return stackedSource(steps, job); });
    user.window().showSource(location);
    user.waitUntilIdle();
}

ui::StepHeatmap& heatmapIn(Driver& user) {
    return user.widget<ui::StepHeatmap>("timelineHeatmap");
}

void clickStep(Driver& user, const ui::TimelineSpot& spot, Qt::KeyboardModifiers modifiers = {}) {
    ui::StepHeatmap& heatmap = heatmapIn(user);
    QTest::mouseClick(heatmap.viewport(), Qt::LeftButton, modifiers, heatmap.rectOf(spot).center().toPoint());
    user.waitUntilDrawn();
}

std::string placeOnShow(Driver& user) {
    const ui::ViewState& state = user.window().state();
    return fmt::format("{} at {}", state.shown().array->name, state.slicing().slice().box[0].start);
}

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void itFollowsARunToItsFirstNan() {
        const Scratch scratch;
        Driver user;
        openRun(user, scratch);
        clickStep(user, {1, 1});
        QCOMPARE(placeOnShow(user), "weight at 1");
        const QString readout =
            "weight · step 200 (step_200.safetensors) · norm 20.0 · change 10.0 · relative 1.0";
        QCOMPARE(user.label("timelineReadout"), readout);

        saveStep(scratch, 400, checkpoint(4, true).substr(0, 300));
        awaitHeadline(user, "No NaN or Inf in what was read of 2 tensors over 4 steps");
        QVERIFY(countOf(heatmapIn(user).grab().toImage(), missingColour) > 1000);
        saveStep(scratch, 400, checkpoint(4, true));
        awaitHeadline(user, "First NaN at step 400 (step_400.safetensors), in weight[3, 17]");
        QVERIFY(countOf(heatmapIn(user).grab().toImage(), nanColour) > 1000);

        user.click("timelineGo");
        QCOMPARE(placeOnShow(user), "weight at 3");
        QCOMPARE(user.canvas().chosenCell(), (CellRect{3, 17, 1, 1}));
        QCOMPARE(unnamedControls(user.window()), QStringList());
        QCOMPARE(sharedKeys(*user.window().menuBar()), QStringList());

        // A new step leaves the selection alone.
        heatmapIn(user).setFocus();
        user.press("Up");
        const QString chosen = user.label("timelineReadout").section(" · norm", 0, 0);
        saveStep(scratch, 500, checkpoint(5));
        user.waitUntil([&] { return heatmapIn(user).frame()->shades.steps == 5; }, "the new step");
        user.waitUntilIdle();
        QVERIFY(chosen.startsWith("bias") && user.label("timelineReadout").startsWith(chosen));
    }

    void itWorksFromTheKeyboard() {
        const Scratch scratch;
        Driver user;
        openRun(user, scratch);
        const auto& panel = user.widget<QDockWidget>("timelinePanel");
        user.press("F7");
        QVERIFY(panel.isHidden());
        user.press("F7");
        user.waitUntilIdle();
        for (const char* key : {"PgUp", "Space", "Down", "End", "Return"})
            user.press(key);
        QCOMPARE(placeOnShow(user), "weight at 2");
        QCOMPARE(heatmapIn(user).selectedLines(), (std::vector<int64_t>{0, 1}));
        user.click("timelineLog");
        QVERIFY(user.widget<ui::StepCurves>("timelineCurves").describeAxes().startsWith("step: 100, "));

        user.drop({scratch.write("alone.safetensors", checkpoint(1))});
        QVERIFY(panel.isHidden());
    }

    void itFiltersAndExports() {
        const Scratch scratch;
        Driver user;
        openRun(user, scratch);
        user.type("filter", "BIAS");
        QCOMPARE(user.label("timelineHeadline"), "No NaN or Inf in 1 tensor over 3 steps");
        QCOMPARE(user.label("timelineStatus"), "The filter leaves out 1 tensor.");
        user.trigger("exportTimeline");
        auto& dialog = user.widget<QFileDialog>("saveDialog");
        Q_EMIT dialog.fileSelected(QString::fromStdString(scratch.path("out.csv")));
        dialog.close();
        user.waitUntilIdle();
        QCOMPARE(readFile(scratch.path("out.csv")),
                 "name,step,file,norm,change,relative_change,nan,inf,first_bad,gap\n"
                 "bias,100,step_100.safetensors,2.0,,,0,0,,\n"
                 "bias,200,step_200.safetensors,4.0,2.0,1.0,0,0,,\n"
                 "bias,300,step_300.safetensors,6.0,2.0,0.5,0,0,,\n");
    }

    void itOffersARemoteReadAndThenKeepsUp() {
        const Scratch scratch;
        Driver user;
        std::vector<Step> steps;
        const auto addStep = [&] {
            const auto file = std::make_shared<CountingSource>(Bytes::from(std::string(24 * MiB, '\0')),
                                                               ReadHints{.remote = true});
            Array other = packedArray(DType::Float64, {8}, file);
            other.name = "other";
            steps.push_back(
                Step{fmt::format("{}.pt", steps.size()), std::ssize(steps),
                     listedSource({"made", {packedArray(DType::Float64, {3072, 32, 32}, file), other}})});
            supplyRun(user, scratch, steps);
            return file;
        };
        addStep();
        addStep();
        const auto last = addStep();
        QCOMPARE(user.widget<QToolButton>("timelineRead").text().section(u' ', 0, 0), "Read");
        QVERIFY(!user.label("timelineHeadline").startsWith("No NaN or Inf in 2"));
        QVERIFY(last->bytesRead < 24 * MiB);
        user.click("timelineRead");
        awaitHeadline(user, "No NaN or Inf in 2 tensors over 3 steps");
        user.waitUntil(
            [&] { return user.window().badges().of(user.window().shown().location).contains("other"); },
            "the badge of the zeros");
        addStep();
        awaitHeadline(user, "No NaN or Inf in 2 tensors over 4 steps");
    }

    void oneNanAmongThousandsIsSeenAndHit() {
        const Scratch scratch;
        Driver user;
        std::vector<Step> steps;
        for (int step = 0; step < 3; ++step) {
            std::vector<Array> arrays;
            for (int layer = 0; layer < 2000; ++layer) {
                Block value = Block::allocate(DType::Float32, {1, 1});
                value.writable<float>()[0] = step == 1 && layer == 1234 ? NAN : 1;
                arrays.push_back(*arrayOf(fmt::format("w{}", layer), value));
            }
            steps.push_back(
                Step{fmt::format("{}.pt", step), step, listedSource({"made", std::move(arrays)})});
        }
        supplyRun(user, scratch, steps);
        awaitHeadline(user, "First NaN at step 1 (1.pt), in w1234[0, 0]");
        ui::StepHeatmap& heatmap = heatmapIn(user);
        const QPoint nan = heatmap.rectOf({1234, 1}).center().toPoint();
        QCOMPARE(heatmap.viewport()->grab().toImage().pixel(nan), nanColour);
        clickStep(user, {1234, 1});
        QCOMPARE(user.window().shown().array->name, "w1234");
        for (int times = 0; times < 9; ++times)
            user.click("timelineZoomIn");
        QVERIFY(heatmap.rectOf({1234, 1}).height() >= heatmap.fontMetrics().height());
        QVERIFY(heatmap.viewport()->rect().contains(heatmap.rectOf({1234, 1}).toRect()));
        user.click("timelineSorted");
        QCOMPARE(heatmap.current()->line, 0);
    }
};

const bool hasTimelineTest = addSuite<TimelineTest>();

} // namespace tg::test

#include "timeline_test.moc"
