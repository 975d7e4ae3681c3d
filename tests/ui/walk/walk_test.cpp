#include "tests/support/mirror.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "tests/ui/pictures/made_pictures.h"
#include "tests/ui/suites.h"
#include "tests/ui/walk/walker.h"
#include "ui/shell/array_page.h"
#include "ui/views/view.h"

#include <QApplication>
#include <QDir>
#include <QDockWidget>
#include <QRegularExpression>
#include <QSettings>
#include <QTest>

#include <filesystem>

namespace tg::test {
namespace {

namespace fs = std::filesystem;

int setting(const char* variable, int usual) {
    return qEnvironmentVariableIsSet(variable) ? qEnvironmentVariableIntValue(variable) : usual;
}

/// Two classes of many sizes, with one picture that is broken.
std::string writePictureFolder(const Scratch& scratch) {
    for (int number = 0; number < 90; ++number)
        scratch.write(fmt::format("photos/{}/{}.png", number % 2 ? "cat" : "dog", number),
                      flatPng({1 + number * 7 % 300, 1 + number * 13 % 200}, colourOfPicture(number),
                              number % 3 ? QImage::Format_RGB888 : QImage::Format_Grayscale8));
    scratch.write("photos/cat/0.png", flatPng({9, 9}, 0).substr(0, 45));
    return scratch.path("photos");
}

/// For those pictures.
std::string writeEvaluation(const Scratch& scratch) {
    const auto waves = [](const Shape& shape) {
        Block block = Block::allocate(DType::Float32, shape);
        for (int i = 0; float& value : block.writable<float>())
            value = ++i % 97 == 0 ? NAN : 3 * std::sin(static_cast<float>(i * i));
        return block;
    };
    return writeNpz(scratch.path("eval.npz"),
                    {{"logits", waves({90, 2})}, {"loss", waves({90})}, {"embedding", waves({90, 5})}});
}

std::string writeTable(const Scratch& scratch) {
    std::string text = "label,score,name,when\n";
    for (int row = 0; row < 500; ++row)
        text += fmt::format("{},{},n{},2020-01-{:02}\n", row % 3, row % 7 ? std::to_string(row * 0.5) : "",
                            row, 1 + row % 28);
    return scratch.write("table.csv", text);
}

/// Copies, since the walk damages them.
QStringList locationsIn(const Scratch& scratch, const Mirror& server) {
    const auto wave = [](int64_t i) {
        return i % 997 == 5 ? NAN : i % 1999 == 7 ? INFINITY : std::sin(i * 0.01);
    };
    const auto stripes = [](int64_t i) { return static_cast<uint8_t>(i * 7); };
    fs::copy(fixture(""), scratch.path("fixtures"), fs::copy_options::recursive);
    std::vector<std::string> paths{writeCounting(scratch, "counting.npy", {6, 4, 30, 50}),
                                   writeNpy(scratch, "waves.npy", DType::Float64, {6, 4, 30, 50}, wave),
                                   writeNpy(scratch, "mask.npy", DType::UInt8, {6, 30, 50}, stripes),
                                   writeNpy(scratch, "colours.npy", DType::UInt8, {12, 20, 30, 3}, stripes),
                                   writeNpy(scratch, "wide.npy", DType::UInt8, {2100, 2100}, stripes),
                                   writePictureFolder(scratch),
                                   writeEvaluation(scratch),
                                   writeTable(scratch),
                                   scratch.path("fixtures/netcdf/classic.nc"),
                                   ui::sampleLocations()[0].text(),
                                   ui::sampleLocations()[1].text(),
                                   scratch.path("fixtures/twml/sparse.bin"),
                                   scratch.path("fixtures/twml/tensors.bin"),
                                   server.url() + "/counting.npy",
                                   server.url() + "/fixtures/zarr/sharded",
                                   server.url() + "/missing",
                                   scratch.path("fixtures/idx"),
                                   scratch.path("fixtures/nifti/qform.nii"),
                                   writeNpy(scratch, "channels.npy", DType::Float64, {4500, 8}, wave),
                                   scratch.path("missing")};
    for (const std::string& name : describedFixtures())
        paths.push_back(scratch.path("fixtures/" + name));
    QStringList locations;
    for (const std::string& path : paths)
        locations << QString::fromStdString(path);
    return locations;
}

/// Checkpoints that go bad, of which one lacks an array.
std::string writeRun(const Scratch& scratch) {
    fs::remove_all(scratch.path("run"));
    fs::create_directory(scratch.path("run"));
    for (int step = 0; step < 6; ++step) {
        Block weights = Block::allocate(DType::Float32, {6, 8});
        for (int i = 0; float& value : weights.writable<float>())
            value = ++i == 7 && step > 3 ? NAN : std::sin(static_cast<float>(i * (step + 1)));
        writeNpz(scratch.path(fmt::format("run/step_{}.npz", step)),
                 {{"fc/weight", weights}, {step == 2 ? "other" : "fc/bias", weights}});
    }
    return scratch.path("run");
}

/// Of the files of `locationsIn`. Together they show every view and every panel.
std::vector<Scene> scenesIn(const Scratch& scratch) {
    const auto path = [&](const char* name) { return QString::fromStdString(scratch.path(name)); };
    const QString run = QString::fromStdString(writeRun(scratch));
    const QStringList judged{path("photos"), "--with=" + path("eval.npz")};
    const QString counting = path("counting.npy");
    std::vector<Scene> scenes{{judged + QStringList{"--view=gallery"}, "auditPage", "audit"},
                              {judged + QStringList{"--view=samples", "--mistakes"}},
                              {judged + QStringList{"--view=map", "--select=all"}},
                              {judged + QStringList{"--view=confusion"}},
                              {{path("table.csv"), "--view=samples", "--sort=score"}},
                              {{run, "--stack", "--array=fc/weight"}, "timelinePanel"},
                              {{run, "--stack", "--array=fc/weight"}, "comparePanel", "compareSteps"},
                              {{counting, "--against-from=" + path("waves.npy")}},
                              {{path("fixtures/npy/int8.npy"), "--view=counts"}},
                              {{path("colours.npy"), "--view=image"}, "overviewPanel"},
                              {{path("fixtures/twml/tensors.bin"), "--view=record"}},
                              {{path("fixtures/scipy/csr.npz"), "--array=matrix", "--view=entries"}}};
    for (const char* view : {"heatmap", "line", "lines", "table", "montage", "planes"})
        scenes.push_back({{counting, QString("--view=") + view}});
    return scenes;
}

/// Each value of counting.npy is its own position, under any slice, shape and view.
void checkReadouts(ui::MainWindow& window, WalkLog& log) {
    QObject::connect(window.findChild<ui::ArrayPage*>(), &ui::ArrayPage::readout, [&](const QString& text) {
        static const QRegularExpression form(R"(^\[([\d, ]+)\] = ([\d.]+)$)");
        const QRegularExpressionMatch parts = form.match(text);
        if (!parts.hasMatch() || !window.shown().location.text().ends_with("/counting.npy"))
            return;
        const Shape& shape = window.state().drawnSlicing().shape();
        const QStringList index = parts.captured(1).split(", ");
        int64_t position = 0;
        for (int axis = 0; axis < std::min<int64_t>(std::ssize(shape), index.size()); ++axis)
            position = position * shape[axis] + index[axis].toLongLong();
        if (std::ssize(shape) != index.size() ||
            parts.captured(2).toDouble() != static_cast<double>(position))
            log.fault("A wrong readout: " + text);
    });
}

/// Temporary files, sockets and pipes. Qt keeps other descriptors for as long as it likes.
QStringList openDescriptors() {
    QStringList targets;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd")) {
        std::error_code gone;
        const QString target = QString::fromStdString(fs::read_symlink(entry, gone));
        if (!gone && (target.startsWith(QDir::tempPath()) || target.startsWith("socket:") ||
                      target.startsWith("pipe:")))
            targets << target;
    }
    return targets;
}

/// `left` gives a word on what is still there, or nothing.
void expectGone(WalkLog& log, const std::function<QString()>& left) {
    if (!QTest::qWaitFor([&] { return left().isEmpty(); }, 20'000))
        log.fault("Left behind: " + left());
}

void expectDescriptors(WalkLog& log, const QStringList& before) {
    expectGone(log, [&] {
        QStringList now = openDescriptors();
        now.removeIf([&](const QString& target) { return before.contains(target); });
        return now.join(", ");
    });
}

/// Knows of every source that the window opens.
struct SourceList {
    std::mutex mutex;
    std::vector<std::pair<std::string, std::weak_ptr<const Source>>> all;

    QString stillThere() {
        const std::scoped_lock lock(mutex);
        const auto kept = std::ranges::find_if(all, [](const auto& each) { return !each.second.expired(); });
        return kept != all.end() ? QString::fromStdString("the source " + kept->first) : QString();
    }
};

void closeEverySource(ui::MainWindow& window, WalkLog& log) {
    log.step("close every source");
    while (!window.sources().all().empty())
        window.sources().close(window.sources().all().front().location);
    expectGone(log, [&] {
        const auto& jobs = window.jobs().running();
        // An export rightly outlives its source, and that of a sparse array may be vast.
        for (const ui::JobRunner::Running& running : jobs) {
            if (running.title == "Exporting")
                running.job->cancel();
        }
        return jobs.empty() ? QString() : "the job " + jobs.front().title;
    });
}

} // namespace

class WalkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() {
        QSettings().clear();
        ui::Theme().choose("light");
    }

    void endsWithNoCrashHangWarningOrLeak_data() {
        QTest::addColumn<int>("seed");
        const int first = setting("TENSORGLASS_WALK_SEED", 1);
        for (int seed = first; seed < first + setting("TENSORGLASS_WALKS", 4); ++seed)
            QTest::addRow("seed %d", seed) << seed;
    }

    void endsWithNoCrashHangWarningOrLeak() {
        QFETCH(int, seed);
        const Scratch scratch;
        const Mirror server(servingFolder(scratch.path()));
        const QStringList locations = locationsIn(scratch, server);
        const std::vector<Scene> scenes = scenesIn(scratch);
        const QStringList descriptors = openDescriptors();
        const QWidgetList widgets = QApplication::allWidgets();
        SourceList sources;
        WalkLog log(seed);
        {
            Driver user({.resources = {.memory = seed % 3 == 0 ? MiB : 64 * MiB, .threads = 3}});
            user.window().sources().addAdapter([&](const Location& location, SourcePtr opened, Job&) {
                const std::scoped_lock lock(sources.mutex);
                sources.all.emplace_back(location.text(), opened);
                return opened;
            });
            checkReadouts(user.window(), log);
            Walker walker(user.window(), scratch, locations, scenes, seed, log);
            const int steps = setting("TENSORGLASS_WALK_STEPS", 400);
            if (seed % 2 == 1)
                walker.walk(steps); // It quits with its jobs in flight.
            // In short legs, since a control that keeps an array lets it go when it is next used.
            constexpr int leg = 50;
            for (int done = 0; seed % 2 == 0 && done < steps && log.faults().isEmpty(); done += leg) {
                walker.walk(leg);
                closeEverySource(user.window(), log);
                expectGone(log, [&] { return sources.stillThere(); });
                expectDescriptors(log, descriptors);
            }
            log.step("quit");
        }
        expectGone(log, [&] { return sources.stillThere(); });
        expectDescriptors(log, descriptors);
        for (const QWidget* widget : QApplication::allWidgets()) {
            if (!widgets.contains(widget))
                log.fault(QString("Left behind: a ") + widget->metaObject()->className());
        }
        if (!log.faults().isEmpty() || setting("TENSORGLASS_WALK_PRINT", 0))
            log.print();
        QVERIFY2(log.faults().isEmpty(), qPrintable(log.faults().join(u'\n')));
    }

    void setsOutFromEveryViewAndPanel() {
        const int seed = setting("TENSORGLASS_WALK_SEED", 1);
        const Scratch scratch;
        const Mirror server(servingFolder(scratch.path()));
        const QStringList locations = locationsIn(scratch, server);
        const std::vector<Scene> scenes = scenesIn(scratch);
        WalkLog log(seed);
        std::map<QString, bool> wasSeen;
        for (uint64_t number = 0; const Scene& scene : scenes) {
            writeRun(scratch);
            QSettings().remove("window"); // The rest stays, so that there is a session to restore.
            Driver user;
            log.step("set out from " + scene.words.join(u' '));
            launch(user.window(), scene.words);
            user.waitUntilIdle();
            if (scene.action)
                user.run(scene.action);
            else if (auto* panel = user.window().findChild<QDockWidget*>(scene.widget);
                     scene.widget && panel->isHidden())
                panel->toggleViewAction()->trigger();
            user.waitUntilIdle();
            if (scene.widget)
                user.widget<QWidget>(scene.widget);
            for (const QWidget* widget : user.window().findChildren<QWidget*>()) {
                const auto* view = qobject_cast<const ui::View*>(widget);
                if (!view && !widget->inherits("QDockWidget"))
                    continue;
                wasSeen[view ? view->traits().id : widget->objectName()] |= widget->isVisible();
            }
            Walker(user.window(), scratch, locations, scenes, seed * 100ULL + number++, log)
                .walk(setting("TENSORGLASS_WALK_STEPS", 400) / 10);
        }
        for (const auto& [name, isSeen] : wasSeen) {
            if (!isSeen)
                log.fault("No scene shows " + name);
        }
        if (!log.faults().isEmpty() || setting("TENSORGLASS_WALK_PRINT", 0))
            log.print();
        QVERIFY2(log.faults().isEmpty(), qPrintable(log.faults().join(u'\n')));
    }
};

const bool hasWalkTest = addSuite<WalkTest>(Runs::OnlyByName);

} // namespace tg::test

#include "walk_test.moc"
