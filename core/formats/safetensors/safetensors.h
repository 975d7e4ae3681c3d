#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

namespace tg {

extern const Format safetensorsFormat;
extern const Writer safetensorsWriter;

} // namespace tg
