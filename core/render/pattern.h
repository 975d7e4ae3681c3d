#pragma once

#include "core/render/plane.h"

namespace tg {

/// Where a sparse array has entries, seen along all its other axes. Each value of the plane counts
/// the entries in its bin. Either axis may be `noAxis`.
Plane sparsePattern(const Array& array, int rowAxis, int columnAxis, Resolution most, Job& job);

} // namespace tg
