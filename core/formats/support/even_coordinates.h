#pragma once

#include "core/array/array.h"

namespace tg {

/// An axis whose coordinates are `first`, `first + step` and so on, worked out when they are read. It has
/// neither them nor the unit if the step is 0, or if they would not be finite.
Axis evenlySpacedAxis(std::string name, int64_t length, double first, double step, std::string unit);

} // namespace tg
