#pragma once

#include "core/base/location.h"

#include <QScrollArea>

class QBoxLayout;
class QGridLayout;

namespace tg::ui {

/// The empty window: it invites a drop, names what it opens, and offers the ways to open something.
class WelcomePage : public QScrollArea {
    Q_OBJECT

public:
    WelcomePage();

    /// It gets a button, unless it is a setting.
    void offer(QAction* action);
    void listRecent();

Q_SIGNALS:
    void recentChosen(const Location& location);

protected:
    void showEvent(QShowEvent*) override { listRecent(); }

private:
    void offerLastSession(QAction* action);

    QGridLayout* m_buttons;
    QBoxLayout* m_lastSession;
    QBoxLayout* m_recent;
};

} // namespace tg::ui
