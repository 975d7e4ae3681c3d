// Works a window without a screen, and prints the GUI thread's longest and median step, in ms.
//   bench-scroll FILE         drags the gallery's scroll bar from end to end while the file is being read
//   bench-scroll --tree FILE  lists, expands, filters and selects its arrays, with a line for each
#include "tests/bench_scroll/steps.h"

#include <QApplication>
#include <QListView>
#include <QScrollBar>
#include <QSettings>
#include <QTemporaryDir>
#include <QThread>

namespace tg::bench {

void takeStep(Steps& steps, const std::function<void()>& action) {
    QElapsedTimer clock;
    clock.start();
    action();
    QApplication::processEvents();
    steps.push_back(static_cast<double>(clock.nsecsElapsed()) / 1e6);
    QThread::msleep(1);
}

std::string summaryOf(Steps steps) {
    std::ranges::sort(steps);
    return fmt::format("{} {}", steps.back(), steps[steps.size() / 2]);
}

int scrollGallery(ui::MainWindow& window, const QString& path) {
    window.showSources({path}, {.view = "gallery"});
    window.show();
    QScrollBar* bar = window.findChild<QListView*>("samples")->verticalScrollBar();
    for (const QDeadlineTimer deadline(60'000); bar->maximum() == 0; QApplication::processEvents()) {
        if (deadline.hasExpired())
            return 2;
    }
    constexpr int count = 200;
    Steps steps;
    for (int step = 1; step <= count; ++step)
        takeStep(steps, [&] { bar->setValue(bar->maximum() / count * step); });
    fmt::print("{}\n", summaryOf(steps));
    return 0;
}

} // namespace tg::bench

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    tg::ui::MainWindow window;
    const QStringList arguments = QApplication::arguments();
    return arguments.contains("--tree") ? tg::bench::browseTree(window, arguments.last())
                                        : tg::bench::scrollGallery(window, arguments.last());
}
