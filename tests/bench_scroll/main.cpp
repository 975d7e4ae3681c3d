// bench-scroll FILE: opens the gallery in a window without a screen, and drags its scroll bar from
// end to end while the file is still being read. Prints the GUI thread's longest and median step, in ms.
#include "ui/window/main_window.h"

#include <QApplication>
#include <QListView>
#include <QScrollBar>
#include <QSettings>
#include <QTemporaryDir>
#include <QThread>

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    tg::ui::MainWindow window;
    window.showSources(QApplication::arguments().mid(1), {.view = "gallery"});
    window.show();
    QScrollBar* bar = window.findChild<QListView*>("samples")->verticalScrollBar();
    for (const QDeadlineTimer deadline(60'000); bar->maximum() == 0; QApplication::processEvents()) {
        if (deadline.hasExpired())
            return 2;
    }

    constexpr int steps = 200;
    std::vector<double> lengths;
    for (int step = 1; step <= steps; ++step) {
        QElapsedTimer clock;
        clock.start();
        bar->setValue(bar->maximum() / steps * step);
        QApplication::processEvents();
        lengths.push_back(static_cast<double>(clock.nsecsElapsed()) / 1e6);
        QThread::msleep(1);
    }
    std::ranges::sort(lengths);
    fmt::print("{} {}\n", lengths.back(), lengths[steps / 2]);
}
