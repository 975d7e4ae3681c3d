#pragma once

#include "core/formats/format.h"

namespace tg {

/// What MATLAB 5 to 7 write. Version 7.3 is a kind of HDF5.
extern const Format mat5Format;
/// It has no signature, and is known by a plausible first header.
extern const Format mat4Format;

} // namespace tg
