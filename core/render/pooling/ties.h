#pragma once

#include "core/render/pooling/outliers.h"

namespace tg {

/// Gives each tied bin whichever of its two values comes first, row by row. Nothing but their places
/// tells such a bin from its negative, so this reads those cells again.
void settleTies(const Array& array, const PlaneSpec& spec, int stackAxis, std::vector<Tie> ties, Plane& plane,
                Job& job);

} // namespace tg
