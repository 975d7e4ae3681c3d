#pragma once

#include "core/formats/writer.h"

namespace tg {

/// One line for each run along the last axis; a 1-D array is one column.
extern const Writer csvWriter;

/// A value as one cell. Bools are 0 and 1, so that numeric readers take them.
std::string valueCell(const Block& block, int64_t position, char separator);

} // namespace tg
