#pragma once

#include "ui/shell/main_window.h"

namespace tg::bench {

/// A real window, with a watchdog on its thread.
class Session {
public:
    Session();

    ui::MainWindow& window() { return m_window; }

    /// Handles events until `isDone`, and then paints. Throws if the window shows an error.
    void runUntil(const std::function<bool()>& isDone);
    void runUntilDrawn();
    /// Until background jobs have ended too.
    void runUntilIdle();

    /// Runs `work`, which gives its answer as JSON, and prints a line with that answer, the time taken and
    /// the longest that a timer of one millisecond was kept waiting.
    void measure(const std::string& what, const std::function<std::string()>& work);

private:
    void notePause();

    ui::MainWindow m_window;
    QTimer m_watchdog;
    QElapsedTimer m_sinceTick;
    int64_t m_longestPause = 0; ///< In nanoseconds.
};

// What `bench-window NAME FILE` does to the file.
void openFile(Session& session, const Location& path);
void stepThroughPlanes(Session& session, const Location& path);
void playPlanes(Session& session, const Location& path);
void scrollGallery(Session& session, const Location& path);
void browseThumbnails(Session& session, const Location& path);
void expandLastGroup(Session& session, const Location& path);
void browseTree(Session& session, const Location& path);
void watchMap(Session& session, const Location& path);
void workMap(Session& session, const Location& path);

} // namespace tg::bench
