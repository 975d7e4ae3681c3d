#pragma once

#include "core/formats/writer.h"

namespace tg {

/// One plane, grey or with colour channels, one pixel for each cell. Values of uint8 and uint16
/// are kept as they are; any others are coloured as the request says.
extern const Writer pngWriter;

} // namespace tg
