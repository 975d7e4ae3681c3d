#pragma once

#include "ui/shell/session/saved_session.h"

#include <QObject>
#include <QTimer>

namespace tg::ui {

class MainWindow;

/// Keeps the settings' last session up to date with the window. A window that has never had a source worth
/// restoring leaves it as it is.
class SessionRecorder : public QObject {
public:
    explicit SessionRecorder(MainWindow& window);

    /// Takes over a view that has been restored, and that the user may not come to in this run.
    void addView(const SessionEntry& view);
    /// Goes on saving the entries of sources that a launch has left closed, until they are opened.
    void setWithheld(SavedSession entries) { m_withheld = std::move(entries); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void noteView();
    SavedSession session() const;
    void save();

    MainWindow& m_window;
    /// The last that was on show is last.
    SavedSession m_views;
    SavedSession m_withheld;
    bool m_hasHadSource = false;
    QTimer m_saveSoon;
};

} // namespace tg::ui
