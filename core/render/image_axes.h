#pragma once

#include "core/render/plane.h"

namespace tg {

/// Picks rows, columns and, if `allowColour` and the lengths suggest HWC or CHW, channels from the
/// last axes that `slice` keeps. With one such axis it gives columns alone. The box is the slice's.
PlaneSpec guessPlane(const Slice& slice, bool allowColour);

} // namespace tg
