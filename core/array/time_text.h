#pragma once

#include "core/array/dtype.h"

#include <string>

namespace tg {

/// As NumPy's `str` gives it: "2024-02-29T12:00:00.5", "90 minutes", "NaT".
std::string formatTime(Ticks ticks, DType dtype);

/// One of `timeUnits`.
std::string_view timeUnitOf(DType dtype);

} // namespace tg
