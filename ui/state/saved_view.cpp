#include "ui/state/saved_view.h"

namespace tg::ui {
namespace {

void pushStep(std::deque<SavedView>& steps, const SavedView& view) {
    constexpr size_t mostSteps = 200;
    if (steps.empty() || steps.back() != view)
        steps.push_back(view);
    if (steps.size() > mostSteps)
        steps.pop_front();
}

std::optional<SavedView> moveOneStep(std::deque<SavedView>& from, std::deque<SavedView>& to,
                                     const std::optional<SavedView>& here) {
    if (here)
        pushStep(to, *here);
    // Choosing what was already on show left a step that would change nothing.
    while (!from.empty() && !to.empty() && from.back() == to.back())
        from.pop_back();
    if (from.empty())
        return std::nullopt;
    SavedView view = std::move(from.back());
    from.pop_back();
    return view;
}

} // namespace

bool SavedView::operator==(const SavedView& other) const {
    const SliceState& theirs = other.slicing;
    return location == other.location && array == other.array && view == other.view &&
           slicing.shape() == theirs.shape() && slicing.slice() == theirs.slice() &&
           slicing.uses() == theirs.uses() && slicing.reduction() == theirs.reduction() &&
           display == other.display && labels == other.labels && companions == other.companions &&
           samples == other.samples;
}

void History::addStep(const SavedView& view) {
    pushStep(m_behind, view);
    m_ahead.clear();
}

std::optional<SavedView> History::goBack(const std::optional<SavedView>& here) {
    return canGoBack() ? moveOneStep(m_behind, m_ahead, here) : std::nullopt;
}

std::optional<SavedView> History::goForward(const std::optional<SavedView>& here) {
    return canGoForward() ? moveOneStep(m_ahead, m_behind, here) : std::nullopt;
}

void History::forget(const Location& location) {
    for (std::deque<SavedView>* steps : {&m_behind, &m_ahead})
        std::erase_if(*steps, [&](const SavedView& view) { return view.location == location; });
}

} // namespace tg::ui
