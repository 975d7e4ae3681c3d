#pragma once

#include "core/base/location.h"

#include <QWidget>

class QBoxLayout;
class QGridLayout;

namespace tg::ui {

/// The empty window: it invites a drop, and offers the ways to open something.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    WelcomePage();

    void offer(QAction* action);

Q_SIGNALS:
    void recentChosen(const Location& location);

protected:
    void showEvent(QShowEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QGridLayout* m_buttons;
    QBoxLayout* m_recent;
};

} // namespace tg::ui
