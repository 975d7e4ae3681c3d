#include "core/analysis/diff/array_pair.h"

#include <algorithm>

namespace tg {

void ArrayPair::align(const AxisOrder& axesOfB) {
    order = axesOfB;
    if (a->shape == b->shape && !isTransposed())
        order.clear();
    else
        alignedB = transposed(b, order);
}

bool ArrayPair::isTransposed() const {
    AxisOrder moved = order;
    std::erase(moved, std::nullopt);
    return !std::ranges::is_sorted(moved);
}

Index ArrayPair::transposition() const {
    Index axes;
    for (const std::optional<size_t> axis : order) {
        if (axis)
            axes.push_back(static_cast<int64_t>(*axis));
    }
    for (int64_t axis = 0; axis < std::ssize(b->shape); ++axis) {
        if (std::ranges::find(axes, axis) == axes.end())
            axes.push_back(axis);
    }
    return axes;
}

std::string_view ArrayPair::pairedBy() const {
    return !a || !b ? "" : isByValues ? "values" : "name";
}

PairIndex::PairIndex(const std::vector<ArrayPair>& pairs) {
    for (size_t number = 0; const ArrayPair& pair : pairs)
        m_numbers.try_emplace({pair.a.get(), pair.b.get()}, number++);
}

std::optional<size_t> PairIndex::find(const ArrayPair& pair) const {
    const auto found = m_numbers.find({pair.a.get(), pair.b.get()});
    return found != m_numbers.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace tg
