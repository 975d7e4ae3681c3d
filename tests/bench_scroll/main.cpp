// bench-scroll FILE: opens the gallery in a window without a screen, and drags its scroll bar from
// end to end while the file is still being read. Prints the GUI thread's longest step, in seconds.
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
    qint64 longest = 0;
    for (int step = 1; step <= steps; ++step) {
        QElapsedTimer clock;
        clock.start();
        bar->setValue(bar->maximum() / steps * step);
        QApplication::processEvents();
        longest = std::max(longest, clock.nsecsElapsed());
        QThread::msleep(1);
    }
    fmt::print("{}\n", static_cast<double>(longest) / 1e9);
}
