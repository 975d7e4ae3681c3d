#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/views/counts/counts_view.h"

namespace tg::ui {

void installCounts(Workbench& workbench) {
    auto* counts = new CountsView(workbench.jobs());
    workbench.addView(counts);
    QObject::connect(counts, &CountsView::suitabilityChanged, &workbench,
                     [&workbench] { workbench.navigator().adjust(GuessView{}); });
    QObject::connect(
        &workbench.navigator(), &Navigator::updated, counts, [&workbench, counts](const ViewUpdate& update) {
            if (update.scope < ViewUpdate::Scope::Array)
                return;
            // Neither a match that is marked nor a line that is being watched gives way.
            const ViewState& state = workbench.state();
            const bool isNewLine = update.scope == ViewUpdate::Scope::Array && !update.markedCell &&
                                   state.isDrawable() && state.view()->traits().axes == ViewAxes::Line;
            counts->examine(isNewLine ? state.reshapedArray() : ArrayRef{});
        });
}

} // namespace tg::ui
