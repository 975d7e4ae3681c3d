#pragma once

#include "ui/features/workbench.h"

namespace tg::ui {

/// Copies the indices of samples, and shows those that are pasted.
class IndexClipboard {
public:
    explicit IndexClipboard(Workbench& workbench) : m_workbench(workbench), m_reading(workbench.jobs()) {}

    /// Of the selection, or else of all that are shown, in the order in which they are.
    void copy();
    void paste();

private:
    Workbench& m_workbench;
    LatestJob m_reading;
};

} // namespace tg::ui
