#include "ui/state/view_kind.h"

#include <algorithm>
#include <climits>

namespace tg::ui {
namespace {

/// Whether the slice is all of one picture, which is best seen as that however small or narrow it is.
bool isWholePicture(const ArrayRef& shown, const Slice& slice) {
    const Array& array = *shown.array;
    const std::vector<AxisKind> kinds = axisKindsOf(array);
    const bool hasSides = kinds == std::vector{AxisKind::Y, AxisKind::X} ||
                          kinds == std::vector{AxisKind::Y, AxisKind::X, AxisKind::Colour};
    return hasSides && slice == Slice::all(array.shape) && !array.axes[0].coordinates &&
           (array.dtype == DType::UInt8 || (shown.items && shown.items->pictures()));
}

} // namespace

const ViewKind* ViewCatalogue::accepting(const QString& id, const ArrayRef& shown) const {
    const auto view = std::ranges::find(m_views, id, [](const ViewKind* each) { return each->traits().id; });
    return view != m_views.end() && (*view)->accepts(shown) ? *view : nullptr;
}

const ViewKind& ViewCatalogue::guess(const ArrayRef& shown, const Slice& slice, bool onePlane) const {
    const int leastForImage = isWholePicture(shown, slice) ? ViewKind::basic + 1 : INT_MIN;
    return **std::ranges::max_element(m_views, {}, [&](const ViewKind* view) {
        const bool qualifies = view->accepts(shown) && (!onePlane || view->showsOnePlane());
        const int least = view->traits().id == u"image" ? leastForImage : INT_MIN;
        return qualifies ? std::max(view->suitability(shown, slice), least) : INT_MIN;
    });
}

} // namespace tg::ui
