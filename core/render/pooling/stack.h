#pragma once

#include "core/render/plane.h"

// Planes that lie along one more axis of the spec's box, read in one pass. The result has the
// channels of the first plane, then those of the second, and so on. With `noAxis` there is one plane.
namespace tg {

/// As samplePlane.
Plane sampleStack(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                  Resolution most, Job& job);

/// Which bins get a missing value as their own.
enum class GapsShow { WhereAllAre, WhereAnyIs };

/// Is shown each value that a picture reads, once, so that other work can share the pass. A block comes with
/// how many times it counts, and without its missing values. Several workers may call it at once.
using ValueObserver = std::function<void(const Block&, int64_t)>;

/// As poolPlane. `observe` must be empty if the array is sparse.
Plane poolStack(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                Resolution most, GapsShow gaps, Job& job, const ValueObserver& observe);

/// Whether a picture is worth having from a sample first, as reading every cell takes a moment.
bool deservesPreview(int64_t values);

/// Every cell accounted for: the values themselves if they fit, and otherwise pooled.
Plane completeStack(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                    Resolution most, Job& job, const ValueObserver& observe = {});

/// The same for lines, which run through the extremes of each bin and so have room for a mark as well: a
/// missing value shows however many others its bin has, as a NaN does.
Plane completeLines(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                    Resolution most, Job& job, const ValueObserver& observe = {});

/// With its bins chosen, and zeros for values.
Plane blankStack(const PlaneSpec& spec, int stackAxis, const CellRect& cells, Resolution most);

/// The values of `block` with `axes` in this order, outermost first. Its other axes have length 1.
Bytes inAxisOrder(const Block& block, std::initializer_list<int> axes);

} // namespace tg
