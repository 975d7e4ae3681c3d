#pragma once

#include "core/render/plane.h"

namespace tg {

/// Whether `count` of the bins are few enough to show a rare value without covering the picture with it.
inline bool areFew(int64_t count, int64_t bins) {
    return count <= std::max<int64_t>(8, bins / 20);
}

/// A bin that is to show one of two values, which are as far from their surroundings as each other.
struct Tie {
    int64_t bin = 0;
    double low = 0;
    double high = 0;
};

/// Takes a plane whose finite values are the means of its bins, and brings out what those hide. A bin
/// whose extreme stands out from the extremes of the rest shows that. Except in a photograph, any other
/// stays an eighth of its span from either extreme. Every step treats −x as it does x, but for the sign.
/// The ties are left to `settleTies`.
std::vector<Tie> bringOutOutliers(Plane& plane, bool isPhotograph);

/// Gives each tied bin whichever of its two values comes first, row by row. Only their positions tell such
/// a bin from its negative, so this reads those cells again.
void settleTies(const Array& array, const PlaneSpec& spec, int stackAxis, std::vector<Tie> ties, Plane& plane,
                Job& job);

} // namespace tg
