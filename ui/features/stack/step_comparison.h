#pragma once

#include "ui/features/workbench.h"

class QComboBox;

namespace tg::ui {

/// While one step of a stack is on show, controls and an action that compare it with another.
class StepComparison : public QWidget {
public:
    explicit StepComparison(Workbench& workbench);

private:
    std::optional<int64_t> step() const;
    void follow();
    void compare();
    /// Goes back to the stack, and closes what was opened only to be compared.
    void end();

    Workbench& m_workbench;
    QComboBox* m_other;
    QAction* m_comparing;
    std::weak_ptr<const std::vector<Step>> m_listed;
    std::optional<SavedView> m_left;
    std::vector<Location> m_opened;
    LatestJob m_locating;
};

} // namespace tg::ui
