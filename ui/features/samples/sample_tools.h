#pragma once

#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"

class QMenu;

namespace tg::ui {

/// Where the parts of this feature put their controls. All are in sight only with a view of samples, and
/// take ownership of what is added.
class SampleTools {
public:
    virtual ~SampleTools() = default;

    /// At the right end of the bar above the view. An action with a menu opens that.
    virtual void addButton(QAction* action) = 0;
    /// In the Samples menu, and the context menu of every view of samples. Its shortcut works while one of
    /// those has the focus. A separator is an action too.
    virtual void addSampleAction(QAction* action) = 0;
    /// In the pane of the current sample, below its values.
    virtual void addToSamplePane(QWidget* section) = 0;
    /// In the panel of filters, below the roles.
    virtual void addToFilters(QWidget* section) = 0;
};

// Each is in a folder of its own.
void installSampleTable(Workbench& workbench, SampleTools& tools);
void installMap(Workbench& workbench, SampleTools& tools);
void installConfusion(Workbench& workbench, SampleTools& tools);
void installColumns(Workbench& workbench, SampleTools& tools);
void installAudit(Workbench& workbench, SampleTools& tools);
void installSimilar(Workbench& workbench, SampleTools& tools);
void installCuration(Workbench& workbench, SampleTools& tools);
void installSampleExport(Workbench& workbench, SampleTools& tools);

} // namespace tg::ui
