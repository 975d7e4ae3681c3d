#include "ui/state/view_kind.h"

#include <algorithm>
#include <climits>

namespace tg::ui {

const ViewKind* ViewCatalogue::accepting(const QString& id, const ArrayRef& shown) const {
    const auto view = std::ranges::find(m_views, id, [](const ViewKind* each) { return each->traits().id; });
    return view != m_views.end() && (*view)->accepts(shown) ? *view : nullptr;
}

const ViewKind& ViewCatalogue::guess(const ArrayRef& shown, const Slice& slice, bool onePlane) const {
    return **std::ranges::max_element(m_views, {}, [&](const ViewKind* view) {
        const bool qualifies = view->accepts(shown) && (!onePlane || view->showsOnePlane());
        return qualifies ? view->suitability(shown, slice) : INT_MIN;
    });
}

} // namespace tg::ui
