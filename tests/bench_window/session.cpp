#include "tests/bench_window/session.h"

#include "core/text/json_text.h"

#include <QApplication>

#include <ctime>

namespace tg::bench {

Session::Session() {
    m_watchdog.setTimerType(Qt::PreciseTimer);
    QObject::connect(&m_watchdog, &QTimer::timeout, &m_watchdog, [this] { notePause(); });
    m_watchdog.start(1);
    m_sinceTick.start();
    m_window.resize(ui::MainWindow::usualSize);
    m_window.show();
    runUntil([this] { return m_window.isVisible(); });
}

void Session::notePause() {
    m_longestPause = std::max<int64_t>(m_longestPause, m_sinceTick.nsecsElapsed());
    m_sinceTick.start();
}

void Session::runUntil(const std::function<bool()>& isDone) {
    const QDeadlineTimer deadline(300'000);
    while (!isDone()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        if (const std::optional<Error> error = m_window.error())
            throw *error;
        if (deadline.hasExpired())
            fail(ErrorKind::Internal, "the window did not get there in five minutes");
    }
    QApplication::processEvents();
}

void Session::runUntilDrawn() {
    // Painting may lay out anew, which starts another read.
    do
        runUntil([this] { return m_window.isDrawn(); });
    while (!m_window.isDrawn());
}

void Session::runUntilIdle() {
    // A timer may be about to start the next job.
    QDeadlineTimer quiet(5);
    runUntil([&] {
        if (!m_window.jobs().running().empty())
            quiet.setRemainingTime(5);
        return quiet.hasExpired();
    });
}

void Session::measure(const std::string& what, const std::function<std::string()>& work) {
    m_longestPause = 0;
    m_sinceTick.start();
    QElapsedTimer clock;
    clock.start();
    const std::clock_t cpuBegan = std::clock();
    const std::string answer = work();
    notePause();
    fmt::print("{}\n",
               jsonObject({{"what", jsonString(what)},
                           {"answer", answer},
                           {"seconds", jsonNumber(static_cast<double>(clock.nsecsElapsed()) / 1e9)},
                           {"cpu_seconds",
                            jsonNumber(static_cast<double>(std::clock() - cpuBegan) / CLOCKS_PER_SEC)},
                           {"longest_pause", jsonNumber(static_cast<double>(m_longestPause) / 1e9)}}));
}

} // namespace tg::bench
