#include "core/render/colours/label_set.h"

#include <algorithm>

namespace tg {

bool LabelSet::insert(int64_t value) {
    const int slot = slotOf(value);
    if (slot != noSlot)
        bits |= uint64_t{1} << slot;
    return slot != noSlot;
}

std::vector<int64_t> LabelSet::values() const {
    std::vector<int64_t> values;
    for (int slot = 0; slot < noSlot; ++slot) {
        if ((bits >> slot & 1) != 0)
            values.push_back(valueIn(slot));
    }
    std::ranges::sort(values);
    return values;
}

} // namespace tg
