#pragma once

#include "ui/features/workbench.h"

class QButtonGroup;

namespace tg::ui {

/// The selection, the slice, the frame on screen and the whole array, as far as they differ.
std::vector<ExportChoice> exportChoicesOnScreen(const Workbench& workbench);

/// All of these arrays, under names that differ.
ExportChoice exportChoiceOfSeveral(const std::vector<SourcedArray>& arrays);

/// Opens a `Dialog` on the window's choices, or says that there are none.
template <typename Dialog> void askWhatToExport(Workbench& workbench) {
    if (std::vector<ExportChoice> choices = workbench.exportChoices(); !choices.empty())
        (new Dialog(workbench, std::move(choices)))->open();
    else
        workbench.notify(QObject::tr("There is nothing to export, as this array cannot be read."));
}

/// A radio button for each choice, whose place is its id in `group`. The first is checked.
QLayout* choiceButtons(const std::vector<ExportChoice>& choices, QButtonGroup& group);

/// Says in the window's banner how writing to `target` ended.
void reportWriting(Workbench& workbench, const Result<Done>& outcome, const QString& what,
                   const QString& target);

} // namespace tg::ui
