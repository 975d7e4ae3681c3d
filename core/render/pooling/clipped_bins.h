#pragma once

#include "core/render/colours/colour_map.h"
#include "core/render/plane.h"

namespace tg {

struct ClippedBin {
    int64_t layer = 0; ///< Which plane of a stack.
    CellRect cells;
};

/// Where to point at the outliers of `range` that `scale` cannot tell from its ends: the bins of `plane` with
/// the highest and the lowest value, and those with the furthest in up to two other parts of it for each.
std::vector<ClippedBin> clippedBins(const Plane& plane, const ValueRange& range, const ColourScale& scale);

/// The cell of such a bin that lies furthest outside `scale`. It reads them all.
CellRect furthestCellIn(const Array& array, const PlaneSpec& spec, const CellRect& bin,
                        const ColourScale& scale, Job& job);

} // namespace tg
