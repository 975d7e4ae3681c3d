#pragma once

#include "core/render/plane.h"

namespace tg {

/// The plane's values, for a map that is white at zero, where the means of signed noise would look like no
/// data. A bin with both signs shows at least half the size of its smaller extreme. Such bins are positive or
/// negative in the proportion that keeps their means. Every step treats −x as it does x, but for the sign.
std::vector<double> withoutCancelling(const Plane& plane);

} // namespace tg
