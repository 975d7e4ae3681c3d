#include "core/engine/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace tg {
namespace {

/// With `FixedSize`, the compiler turns each memcpy into one move.
template <int64_t FixedSize>
void copyItems(const uint8_t* from, uint8_t* to, CopyAxis axis, int64_t itemSize) {
    for (int64_t i = 0; i < axis.count; ++i)
        std::memcpy(to + i * axis.to, from + i * axis.from, FixedSize > 0 ? FixedSize : itemSize);
}

void copyLoops(const uint8_t* from, uint8_t* to, std::span<const CopyAxis> axes, int64_t itemSize) {
    const CopyAxis axis = axes.front();
    if (axes.size() > 1) {
        for (int64_t i = 0; i < axis.count; ++i)
            copyLoops(from + i * axis.from, to + i * axis.to, axes.subspan(1), itemSize);
    } else if (axis.from == itemSize && axis.to == itemSize) {
        std::memcpy(to, from, axis.count * itemSize);
    } else if (itemSize == 1) {
        copyItems<1>(from, to, axis, itemSize);
    } else if (itemSize == 2) {
        copyItems<2>(from, to, axis, itemSize);
    } else if (itemSize == 4) {
        copyItems<4>(from, to, axis, itemSize);
    } else if (itemSize == 8) {
        copyItems<8>(from, to, axis, itemSize);
    } else {
        copyItems<0>(from, to, axis, itemSize);
    }
}

} // namespace

std::vector<CopyAxis> joinedAxes(const std::vector<CopyAxis>& axes) {
    std::vector<CopyAxis> joined;
    for (const CopyAxis& axis : axes) {
        if (axis.count == 1)
            continue;
        if (!joined.empty() && joined.back().from == axis.from * axis.count &&
            joined.back().to == axis.to * axis.count)
            joined.back() = {joined.back().count * axis.count, axis.from, axis.to};
        else
            joined.push_back(axis);
    }
    if (joined.empty())
        joined.emplace_back();
    return joined;
}

Bytes copyOf(const Bytes& bytes) {
    Bytes copy = Bytes::allocate(bytes.size());
    std::copy_n(bytes.data(), bytes.size(), copy.writable().data());
    return copy;
}

void copyStrided(const uint8_t* from, uint8_t* to, std::vector<CopyAxis> axes, int64_t itemSize) {
    // The source is small and fresh in the processor's cache, so favour the order of the target.
    std::ranges::sort(axes, std::greater(), [](const CopyAxis& axis) { return std::abs(axis.to); });
    copyLoops(from, to, joinedAxes(axes), itemSize);
}

} // namespace tg
