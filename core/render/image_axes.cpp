#include "core/render/plane.h"

namespace tg {

PlaneSpec guessPlane(const Slice& slice, bool allowColour) {
    std::vector<int> kept;
    for (int axis = 0; axis < std::ssize(slice.box); ++axis) {
        if (!slice.dropped[axis])
            kept.push_back(axis);
    }
    PlaneSpec spec{slice.box};
    const auto length = [&](size_t fromEnd) { return slice.box[kept[kept.size() - fromEnd]].count; };
    const auto take = [&](size_t fromEnd) {
        if (fromEnd > kept.size())
            return noAxis;
        const auto at = kept.end() - static_cast<ptrdiff_t>(fromEnd);
        const int axis = *at;
        kept.erase(at);
        return axis;
    };
    if (allowColour && kept.size() >= 3) {
        const auto isColour = [&](size_t fromEnd) { return length(fromEnd) == 3 || length(fromEnd) == 4; };
        if (isColour(1) && (length(2) > 4 || !isColour(3)))
            spec.channelAxis = take(1);
        else if (isColour(3))
            spec.channelAxis = take(length(1) > 4 || length(2) > 4 || !isColour(1) ? 3 : 1);
    }
    // An axis of length 1, as in (N, H, W, 1), makes a poor side of a picture.
    for (size_t fromEnd = 1; fromEnd <= 2 && kept.size() > 2;) {
        if (length(fromEnd) == 1)
            take(fromEnd);
        else
            ++fromEnd;
    }
    spec.columnAxis = take(1);
    spec.rowAxis = take(1);
    return spec;
}

} // namespace tg
