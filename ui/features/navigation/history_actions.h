#pragma once

#include "ui/features/workbench.h"

#include <deque>

namespace tg::ui {

/// Back and Forward through the arrays, views and slices that the user has been to.
class History : public QObject {
public:
    explicit History(Workbench& workbench);

private:
    struct Place {
        QString location;
        ShowRequest request;
        bool operator==(const Place&) const = default;
    };
    using Places = std::deque<Place>;

    bool eventFilter(QObject* watched, QEvent* event) override;
    void remember(Places& places);
    void move(Places& from, Places& to);
    void updateActions();

    Workbench& m_workbench;
    QAction* m_back;
    QAction* m_forward;
    Places m_behind;
    Places m_ahead;
    bool m_isReturning = false;
};

} // namespace tg::ui
