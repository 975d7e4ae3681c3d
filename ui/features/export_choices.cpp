#include "ui/features/export_choices.h"

#include "ui/support/text.h"
#include "ui/views/cell_list.h"
#include "ui/views/view.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QRadioButton>

#include <set>

namespace tg::ui {

std::vector<ExportChoice> exportChoicesOnScreen(const Workbench& workbench) {
    const View* view = workbench.currentView();
    if (!view)
        return {};
    const ArrayPtr& whole =
        workbench.state().isReshaped() ? workbench.shown().array : workbench.state().labelledArray();
    const ArrayPtr& array = workbench.state().drawn().array;
    const SliceState& state = workbench.state().drawnSlicing();
    std::vector<ExportChoice> choices;
    const auto offer = [&](const QString& label, const ArrayPtr& of, const Slice& slice) {
        const auto isSame = [&](const ExportChoice& other) {
            return other.request.items.front().array == of && other.request.items.front().slice == slice;
        };
        if (std::ranges::any_of(choices, isSame))
            return;
        const std::string text = fmt::format("  {}[{}]  →  {}", of->name != whole->name ? of->name : "",
                                             formatSlice(slice, of->shape), formatShape(slice.shape()));
        choices.push_back({label + shownText(text), {.items = {{of->name, of, slice}}}});
        if ((of == whole || of == workbench.shown().array) && slice == Slice::all(of->shape))
            choices.back().sources = {workbench.shown().source};
        if (of == array)
            view->styleExport(choices.back().request);
    };
    if (view->usesSlice()) {
        const PlaneSpec plane = state.plane();
        if (const auto cells = view->selection())
            offer(QObject::tr("Selection"), array, state.sliceOf(plane.boxOf(*cells)));
        const bool isWhole = array == whole && state.slice() == Slice::all(whole->shape);
        offer(isWhole ? QObject::tr("Whole array") : QObject::tr("Slice"), array, state.slice());
        if (state.tileAxis() == noAxis)
            offer(QObject::tr("Frame on screen"), array, state.sliceOf(plane.box));
    }
    if (const auto* list = dynamic_cast<const CellList*>(view)) {
        for (const auto& [label, cells] : {std::pair(QObject::tr("Selection"), list->selectedCells()),
                                           std::pair(QObject::tr("Table on screen"), list->shownCells())}) {
            if (cells && cells != whole)
                choices.push_back({label + shownText("  →  " + formatShape(cells->shape)),
                                   {.items = {{cells->name, cells, Slice::all(cells->shape)}}}});
        }
    }
    if (!view->usesSlice() && workbench.state().isReshaped())
        offer(QObject::tr("In this shape"), array, Slice::all(array->shape));
    offer(QObject::tr("Whole array"), whole, Slice::all(whole->shape));
    return choices;
}

ExportChoice exportChoiceOfSeveral(const std::vector<SourcedArray>& arrays) {
    ExportChoice several{QObject::tr("The %1 arrays selected in the tree").arg(arrays.size())};
    std::set<std::string> taken;
    std::map<std::string, int> copies;
    for (const auto& [source, array] : arrays) {
        // Arrays from different sources may share a name, as every .npy's "data" does.
        std::string name = array->name;
        while (!taken.insert(name).second)
            name = fmt::format("{}_{}", array->name, ++copies[array->name] + 1);
        several.request.items.push_back({name, array, Slice::all(array->shape)});
        several.sources.push_back(source);
    }
    return several;
}

QLayout* choiceButtons(const std::vector<ExportChoice>& choices, QButtonGroup& group) {
    auto* column = new QVBoxLayout;
    for (const ExportChoice& choice : choices) {
        auto* button = new QRadioButton;
        button->setText(shortActionText(choice.label, button->fontMetrics()));
        group.addButton(button, column->count());
        column->addWidget(button);
    }
    group.button(0)->setChecked(true);
    return column;
}

void reportWriting(Workbench& workbench, const Result<Done>& outcome, const QString& what,
                   const QString& target) {
    if (outcome)
        workbench.notify(QObject::tr("Wrote %1 to %2.").arg(what, shownText(target.toStdString())));
    else
        workbench.notify(sentenceOf(outcome.error().within("writing stopped")),
                         outcome.error().kind() != ErrorKind::Cancelled);
}

} // namespace tg::ui
