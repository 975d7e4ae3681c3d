#pragma once

#include "core/formats/format.h"

namespace tg {

/// TIFF and BigTIFF, with the axes of ImageJ, OME and tifffile.
extern const Format tiffFormat;

} // namespace tg
