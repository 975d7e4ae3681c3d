#pragma once

#include "ui/support/jobs.h"

namespace tg::ui {

class Workbench;

/// Exclude Duplicates: keeps one of each group of copies among the selected samples, or else among all that
/// are shown, and says what it did.
class DuplicateExcluder : public QObject {
public:
    explicit DuplicateExcluder(Workbench& workbench);

    void start();

private:
    Workbench& m_workbench;
    LatestJob m_finding;
};

} // namespace tg::ui
