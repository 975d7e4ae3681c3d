#pragma once

#include "ui/shell/session/saved_session.h"
#include "ui/state/intents.h"

#include <QObject>

#include <set>

class QAction;
class QCommandLineParser;

namespace tg::ui {

class MainWindow;
class SessionRecorder;

/// Offers the sources and views that were open when the last window closed, and records this window's.
class LastSession : public QObject {
    Q_OBJECT

public:
    explicit LastSession(MainWindow& window);

    /// Does nothing unless the user has asked for it always. It contacts no other machine or server.
    void restoreAtLaunch();

private:
    /// The sources that are not open.
    std::vector<Location> lacking() const;
    void offer();
    /// Takes out what would contact another machine.
    void withholdRemote(std::vector<Location>& wanted);
    void restore(bool takesRemote);
    /// These two throw Usage if the flags cannot be read.
    void take(const SessionEntry& entry, const QCommandLineParser& parser);
    void showLastView(const SessionEntry& entry, const QCommandLineParser& parser);
    void sourceSettled(const Location& location);
    void followShown();
    void report();

    MainWindow& m_window;
    SessionRecorder* m_recorder;
    QAction* m_restore;
    SavedSession m_last;
    std::set<Location> m_opening;
    /// Its array may be gone.
    Location m_awaited;
    QStringList m_faults;
    QString m_note;
};

} // namespace tg::ui
