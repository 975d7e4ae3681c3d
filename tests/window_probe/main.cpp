// window-probe step|play SOURCE FRAMES times the real window as it moves along axis 0. It prints what
// bench-probe does, for one frame, and answers with the greatest value of each frame drawn.

#include "core/array/json_text.h"
#include "ui/views/view.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QSettings>
#include <QSlider>
#include <QTemporaryDir>
#include <QToolButton>

#include <ctime>

namespace tg::bench {
namespace {

void runUntil(const std::function<bool()>& isDone) {
    while (!isDone())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // One round for the plot to draw, and one for the window to show it.
    QCoreApplication::processEvents();
    QCoreApplication::processEvents();
}

int run(const QStringList& arguments) {
    // Too little for the cache to keep what the statistics decode.
    ui::MainWindow window({.resources = {.memory = 64 * MiB}});
    window.resize(ui::MainWindow::usualSize);
    window.show();
    window.showSources({arguments.value(2)});
    runUntil([&] { return window.jobs().running().empty(); });
    if (!window.currentView())
        return 2;

    const size_t frames = arguments.value(3).toUInt();
    std::vector<std::string> highs;
    const auto noteFrame = [&] {
        highs.push_back(jsonNumber(window.currentView()->scale().value_or(ColourScale{}).high));
    };
    QElapsedTimer clock;
    clock.start();
    const std::clock_t cpuBegan = std::clock();
    if (arguments.value(1) == u"play") {
        // Each move finds the frame before it on screen.
        QObject::connect(&window, &ui::Workbench::viewChanged, &window, noteFrame);
        window.findChild<QToolButton*>("play0")->click();
        runUntil([&] { return highs.size() >= frames; });
        highs.resize(frames);
    }
    while (highs.size() < frames) {
        window.findChild<QSlider*>("slider0")->setValue(static_cast<int>(highs.size() + 1));
        runUntil([&] { return window.isDrawn(); });
        noteFrame();
    }
    const auto each = [&](double seconds) { return jsonNumber(seconds / static_cast<double>(frames)); };
    std::puts(
        jsonObject({{"seconds", each(static_cast<double>(clock.nsecsElapsed()) / 1e9)},
                    {"cpu_seconds", each(static_cast<double>(std::clock() - cpuBegan) / CLOCKS_PER_SEC)},
                    {"answer", jsonArray(highs)}})
            .c_str());
    return 0;
}

} // namespace
} // namespace tg::bench

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    return tg::bench::run(QApplication::arguments());
}
