#pragma once

#include "ui/features/workbench.h"

namespace tg::ui {

/// Back and Forward: their menu entries, their keys and the mouse's side buttons.
class HistoryActions : public QObject {
public:
    explicit HistoryActions(Workbench& workbench);

private:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void updateActions();

    Workbench& m_workbench;
    QAction* m_back;
    QAction* m_forward;
};

} // namespace tg::ui
