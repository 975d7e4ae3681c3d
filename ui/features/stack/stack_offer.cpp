#include "ui/features/stack/stack_offer.h"

#include "core/formats/open_stack.h"
#include "ui/support/text.h"

#include <QAction>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {

StackOffer::StackOffer(Workbench& workbench)
    : m_workbench(workbench), m_stacking(new QAction(tr("Stack the Folder as Steps"), this)),
      m_examining(workbench.jobs()) {
    setObjectName("stackOffer");
    label().setObjectName("stackOfferText");
    m_stacking->setObjectName("stack");
    m_stacking->setCheckable(true);
    m_stacking->setShortcut(QKeySequence("Ctrl+Alt+S"));
    connect(m_stacking, &QAction::triggered, this, &StackOffer::toggle);
    workbench.addMenuAction(Workbench::Menu::View, m_stacking);

    QPushButton* accept = addButton(tr("Stack"), tr("Open them as one source, with a slider over the steps"));
    accept->setObjectName("acceptStack");
    connect(accept, &QPushButton::clicked, m_stacking, &QAction::trigger);
    closeButton().setObjectName("declineStack");
    connect(&closeButton(), &QToolButton::clicked, this,
            [this] { m_declined.insert(m_workbench.shown().location); });

    connect(&workbench, &Workbench::shownChanged, this, &StackOffer::follow);
    connect(&workbench.sources(), &OpenSources::closed, this, [this](const Location& location) {
        m_folders.erase(location);
        m_declined.erase(location);
    });
    follow();
}

void StackOffer::follow() {
    const ArrayRef& shown = m_workbench.shown();
    const OpenSource* open = m_workbench.sources().find(shown.location);
    const bool isStacked = open && open->interpretation.isStacked;
    if (open && !isStacked && shown.source && m_examined.lock() != shown.source)
        examine(shown);
    const auto known = m_folders.find(shown.location);
    const Folder folder = known != m_folders.end() ? known->second : Folder{};
    m_stacking->setEnabled(isStacked || folder.isFolder);
    m_stacking->setChecked(isStacked);
    label().setText(
        tr("This folder looks like a run of %1.").arg(shownText(formatCount(folder.steps, "step"))));
    setVisible(!isStacked && folder.steps > 0 && !m_declined.contains(shown.location));
}

void StackOffer::examine(const ArrayRef& shown) {
    m_examined = shown.source;
    const std::string format = shown.source->format();
    const bool isOfFiles = format == "folder" || (shown.array && !shown.array->origin.files.empty());
    // Each look at another machine is a request.
    if (!shown.location.isPath() && (!isOfFiles || m_folders.contains(shown.location)))
        return;
    // The numbered files of a dataset are its shards.
    const bool mayBeRun =
        format == "folder" || format == "safetensors" || format == "pytorch" || format == "zarr";
    const auto look = [location = shown.location, mayBeRun](Job& job) {
        const int64_t steps = mayBeRun ? looksLikeRun(location, job) : 0;
        return Folder{steps > 0 || folderAt(location, job), steps};
    };
    m_examining.start({Priority::Background}, look,
                      [this, location = shown.location](const Result<Folder>& folder) {
                          if (folder && m_workbench.sources().find(location))
                              m_folders[location] = *folder;
                          follow();
                      });
}

void StackOffer::toggle() {
    const OpenSource* open = m_workbench.sources().find(m_workbench.shown().location);
    if (!open)
        return;
    const Location location = open->location;
    Interpretation wanted = open->interpretation;
    wanted.isStacked = !wanted.isStacked;
    m_declined.insert(location);
    m_workbench.sources().interpret(location, wanted);
    m_workbench.showSource(location, ShowAs{}); // Its arrays have other names now.
}

} // namespace tg::ui
