#pragma once

#include "core/engine/cells.h"
#include "core/formats/writer.h"

namespace tg {

/// One line for each run along the last axis; a 1-D array is one column. A table gets a header.
extern const Writer csvWriter;

/// One cell as it is written. A plain bool is 0 or 1, so that numeric readers take it.
std::string csvCellAt(const Cells& cells, int64_t position, char separator);

} // namespace tg
