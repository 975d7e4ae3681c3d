#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

namespace tg {

extern const Format parquetFormat;
/// Arrow IPC, as a file (which Feather 2 is) or as a stream.
extern const Format arrowFormat;
extern const Writer parquetWriter;

/// False for a build without Apache Arrow, in which these three only refuse.
bool hasApacheArrow();

} // namespace tg
