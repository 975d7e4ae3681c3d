#include "tests/ui/driver.h"
#include "tests/ui/inspection.h"
#include "tests/ui/made_files.h"
#include "tests/ui/suites.h"
#include "ui/features/scan/histogram_plot.h"
#include "ui/support/settings.h"

#include <QMenuBar>
#include <QSlider>
#include <QTest>

#include <filesystem>
#include <numeric>

namespace tg::test {
namespace {

void writeStep(const Scratch& scratch, int step, const Shape& shape = {6, 8}) {
    writeNpy(scratch, fmt::format("step_{}.npy", step), DType::Float32, shape,
             [&](int64_t i) { return static_cast<float>(step + i); });
}

void openStacked(Driver& user, const Scratch& scratch) {
    user.window().showSources({scratch.path()}, ui::ShowArray{}, Interpretation{.isStacked = true});
    user.waitUntilIdle();
}

void reloadSteps(Driver& user, size_t count) {
    user.window().sources().reload(user.window().shown().location);
    user.waitUntil([&] { return user.window().shown().source->steps()->size() == count; }, "the reload");
    user.waitUntilIdle();
}

QString messageOf(Driver& user) {
    return user.window().state().message().value_or(ui::ViewState::Message{}).text;
}

} // namespace

class StackTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRunIsOfferedAsAStack() {
        const Scratch scratch;
        for (const int step : {5, 20, 100})
            writeStep(scratch, step);
        Driver user;
        user.drop({scratch.path()});
        user.waitUntilIdle();
        QCOMPARE(user.label("stackOfferText"), "This folder looks like a run of 3 steps.");
        user.click("acceptStack");
        user.waitUntilIdle();
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(user.label("axis0"), "step");
        QCOMPARE(user.text("coordinate0"), "100");
        QCOMPARE(user.label("stepFile"), "step_100.npy");
        QVERIFY(!user.widget<QLabel>("stepFile")
                     .geometry()
                     .intersects(user.widget<QWidget>("indices").geometry()));
        QVERIFY(user.window().commandLine().words.contains("--stack"));
        QVERIFY(ui::Settings::wasStacked(user.window().shown().location));
        QCOMPARE(unnamedControls(user.window()), QStringList());
        QCOMPARE(clippedTexts(user.window()), QStringList());
        QCOMPARE(sharedKeys(*user.window().menuBar()), QStringList());

        user.run("stack");
        QCOMPARE(user.window().shown().array->shape, (Shape{6, 8}));
        QVERIFY(!ui::Settings::wasStacked(user.window().shown().location));
        user.window().navigator().goBack();
        user.waitUntilIdle();
        QCOMPARE(user.label("stepFile"), "step_100.npy");
    }

    void aGapIsASentenceAndTheOtherStepsAreDrawn() {
        const Scratch scratch;
        writeStep(scratch, 1);
        writeStep(scratch, 2, {3});
        writeStep(scratch, 3);
        scratch.write("step_4.npy", "\x93NUMPY");
        Driver user;
        openStacked(user, scratch);
        QCOMPARE(user.label("stepFile"), "step_3.npy");
        QCOMPARE(user.view(), "Heatmap");
        QCOMPARE(messageOf(user), "");
        QVERIFY(user.colourOfCell(0, 0) != user.colourOfCell(5, 7));
        user.type("coordinate0", "2");
        QCOMPARE(messageOf(user),
                 "No values at this step. step_2.npy: its shape is (3,), where other steps have (6, 8).");
        user.type("coordinate0", "4");
        QVERIFY(messageOf(user).contains("step_4.npy: "));
        user.type("coordinate0", "1");
        QCOMPARE(messageOf(user), "");
    }

    void aPooledStepBesideAGapHasItsHistogram() {
        const Scratch scratch;
        writeStep(scratch, 1, {4, 5000});
        scratch.write("step_2.npy", "\x93NUMPY");
        Driver user;
        openStacked(user, scratch);
        const auto& counts = user.window().findChild<ui::HistogramPlot*>("histogram")->histogram().counts;
        user.waitUntil([&] { return std::reduce(counts.begin(), counts.end()) == 20'000; }, "the histogram");
    }

    void theSliderFollowsTheNewestStepOrStaysOnItsOwn() {
        const Scratch scratch;
        for (const int step : {1, 2, 3})
            writeStep(scratch, step);
        Driver user;
        openStacked(user, scratch);
        scratch.write("step_4.npy", "\x93NUMPY");
        reloadSteps(user, 4);
        QCOMPARE(user.label("stepFile"), "step_3.npy");
        writeStep(scratch, 4);
        writeStep(scratch, 5);
        reloadSteps(user, 5);
        QCOMPARE(user.label("stepFile"), "step_5.npy");
        user.type("coordinate0", "3");
        std::filesystem::remove(scratch.path("step_1.npy"));
        reloadSteps(user, 4);
        QCOMPARE(user.label("stepFile"), "step_3.npy");
        QCOMPARE(user.widget<QSlider>("slider0").maximum(), 3);
    }

    void theStepStaysAcrossArraysAndAScalarIsALine() {
        const Scratch scratch;
        for (const std::string folder : {"ckpt-1/", "ckpt-2/", "ckpt-3/"}) {
            writeCounting(scratch, folder + "weight.npy", {6, 8});
            writeCounting(scratch, folder + "bias.npy", {8});
            writeCounting(scratch, folder + "loss.npy", {});
        }
        Driver user;
        openStacked(user, scratch);
        QCOMPARE(user.window().shown().array->name, "weight");
        user.type("coordinate0", "2");
        user.clickInTree("loss");
        QCOMPARE(user.view(), "Line");
        QCOMPARE(user.window().state().slicing().plane().allCells().columns, 3);
        user.clickInTree("bias");
        QCOMPARE(user.view(), "Line");
        QCOMPARE(user.label("stepFile"), "ckpt-2");
    }

    void anyTwoStepsCompare() {
        const Scratch scratch;
        for (const int step : {1, 2, 3})
            writeStep(scratch, step);
        Driver user;
        openStacked(user, scratch);
        const auto comparesWithLast = [&](const char* earlier) {
            user.run("compareSteps");
            user.waitUntil([&] { return user.view() == "Compare"; }, "the comparison");
            return user.window().shown().location.text() == scratch.path("step_3.npy") &&
                   user.window().commandLine().words.join(u' ').contains(earlier);
        };
        QVERIFY(comparesWithLast("step_2.npy"));
        user.window().showSource(scratch.path());
        user.waitUntilIdle();
        user.choose("otherStep", "step_1.npy");
        QVERIFY(comparesWithLast("step_1.npy"));

        user.click("endComparison");
        user.waitUntilIdle();
        QCOMPARE(user.window().sources().all().size(), 1U);
        QCOMPARE(user.label("stepFile"), "step_3.npy");
        QCOMPARE(ui::Settings::recentSources().front().text(), scratch.path());
    }
};

const bool hasStackTest = addSuite<StackTest>();

} // namespace tg::test

#include "stack_test.moc"
