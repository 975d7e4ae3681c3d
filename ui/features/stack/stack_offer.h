#pragma once

#include "ui/features/workbench.h"
#include "ui/widgets/banner.h"

#include <set>

namespace tg::ui {

/// The action that stacks or unstacks the folder on show, and a banner that offers it for one that looks like
/// a run.
class StackOffer : public Banner {
public:
    explicit StackOffer(Workbench& workbench);

private:
    struct Folder {
        bool isFolder = false;
        int64_t steps = 0; ///< If it looks like a run.
    };

    void follow();
    void examine(const ArrayRef& shown);
    void toggle();

    Workbench& m_workbench;
    QAction* m_stacking;
    LatestJob m_examining;
    std::weak_ptr<const Source> m_examined;
    std::map<Location, Folder> m_folders;
    std::set<Location> m_declined;
};

} // namespace tg::ui
