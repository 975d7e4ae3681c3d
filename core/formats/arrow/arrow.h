#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

namespace tg {

extern const Format parquetFormat;
extern const Format arrowFormat;
extern const Writer parquetWriter;

} // namespace tg
