#pragma once

#include "core/formats/format.h"

namespace tg {

/// Cells between commas, semicolons, tabs, pipes or spaces. See docs/csv.md.
extern const Format csvFormat;
extern const Format jsonLinesFormat;

} // namespace tg
