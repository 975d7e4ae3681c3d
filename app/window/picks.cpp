#include "app/window/picks.h"

#include "ui/views/view.h"

namespace tg::ui {

JsonMembers Pick::asJson(const Source& source, Job& job) const {
    const ArrayPtr now = source.resolve(array, job);
    // Samples keep their indices while more are appended.
    if (!now || now->shape.size() != shape.size() ||
        (rectangle ? now->shape != shape : !shape.empty() && now->shape[0] < shape[0]))
        return {};
    if (isReshaped && (rectangle || allShown || !samples.empty()))
        fail(ErrorKind::Usage, "the selection is of a reshaped array, so its indices are not those of {}",
             now->place());
    if (allShown && shownIn.lock().get() != &source)
        fail(ErrorKind::Changed, "all that passed a filter was selected, and has been replaced out of sight; "
                                 "look at it again first");
    if (rectangle) {
        std::vector<std::string> indices;
        for (size_t axis = 0; const Range& range : rectangle->box)
            indices.push_back(rectangle->dropped[axis++]
                                  ? std::to_string(range.start)
                                  : formatIndex({range.start, range.step, range.count}));
        const std::string table = now->table() ? jsonString(now->isDerived ? "" : array) : "null";
        return {{"rectangle", jsonArray(indices)}, {"table", table}};
    }
    std::map<std::string, Index> runs;
    const auto add = [&](const std::string& split, int64_t first, int64_t count) {
        Index& own = runs[split];
        own.insert(own.end(), {first, count});
    };
    for (const SampleRun& run : samples.all())
        add(run.split.empty() ? splits.at(0) : run.split, run.first, run.count);
    for (const SampleRef& sample : allShown ? std::span(allShown->samples) : std::span<const SampleRef>())
        add(splits.at(sample.split), sample.index, 1);
    JsonMembers bySplit;
    for (const auto& [split, numbers] : runs)
        bySplit.emplace_back(split, formatIndex(numbers));
    return {{"runs", jsonObject(bySplit)}, {"split", splits.empty() ? "null" : jsonString(splits[0])}};
}

Picks::Picks(MainWindow& window) : m_window(window) {
    for (const auto signal : {&Workbench::viewChanged, &Workbench::displayChanged})
        connect(&window, signal, this, &Picks::note);
    for (const View* view : window.findChildren<View*>())
        connect(view, &View::selectionChanged, this, &Picks::note);
    connect(&window.samples(), &SampleSession::selectionChanged, this, &Picks::note);
    connect(&window.sources(), &OpenSources::closed, this,
            [this](const Location& location) { m_picks.erase(location); });
}

Pick Picks::of(const Location& location) {
    note();
    const auto own = m_picks.find(location);
    return own != m_picks.end() ? own->second : Pick();
}

void Picks::note() {
    const ViewState& state = m_window.state();
    const SampleSession& session = m_window.samples();
    if (const SampleContentPtr& content = session.content();
        session.isActive() && content && !session.isBusy()) {
        const Array& anchor = *content->anchor.array;
        const bool isShown = state.shown().array && state.shown().array->name == anchor.name;
        Pick pick{.array = anchor.name,
                  .shape = isShown ? state.shown().array->shape : anchor.shape,
                  .samples = session.choice().selected,
                  .allShown = session.choice().selectsAll ? session.rows() : nullptr,
                  .shownIn = content->anchor.source,
                  .isReshaped = !content->isEditable};
        std::ranges::transform(content->dataset->splits, std::back_inserter(pick.splits), &Split::split);
        m_picks[content->anchor.location] = std::move(pick);
        return;
    }
    if (!state.usesSlice() || !state.isDrawable() || m_window.currentView() != state.view())
        return;
    const ArrayRef& shown = state.shown();
    Pick& pick = m_picks[shown.location];
    // A look at one of the samples' columns leaves their selection as it is.
    if (const std::optional<CellRect> cells = m_window.currentView()->selection())
        pick = {.array = shown.array->name,
                .shape = shown.array->shape,
                .rectangle = state.sliceOfCells(*cells),
                .isReshaped = state.isReshaped()};
    else if (pick.rectangle)
        pick = {};
}

} // namespace tg::ui
