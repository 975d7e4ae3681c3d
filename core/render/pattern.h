#pragma once

#include "core/render/colours/colour_map.h"
#include "core/render/plane.h"

namespace tg {

/// How full `cells` of a sparse array are, seen along all its other axes. Each value of the plane is the
/// number of entries in its bin, as a percentage of the places there. Either axis may be `noAxis`.
Plane sparseDensity(const Array& array, int rowAxis, int columnAxis, const CellRect& cells, Resolution most,
                    Job& job);

/// Logarithmic, and always up to 100%, so that only what is full looks full. It starts below the
/// emptiest bin that holds anything, and far below if few bins do.
ColourScale densityScale(const Plane& density);

/// The rows and columns of the bins that hold entries, with no others near. None if there are over a hundred.
std::vector<CellRect> loneBins(const Plane& density);

} // namespace tg
