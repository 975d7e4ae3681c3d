#pragma once

#include "core/formats/format.h"

namespace tg {

extern const Format csvFormat;
extern const Format jsonLinesFormat;

} // namespace tg
