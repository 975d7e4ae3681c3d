#pragma once

#include "core/formats/writer.h"

namespace tg {

/// One line for each run along the last axis; a 1-D array is one column.
extern const Writer csvWriter;

/// One value of `block`, which was read from `array`, as a cell. `column` is its index on the array's last
/// axis. Bools are 0 and 1, so that numeric readers take them.
std::string valueCell(const Array& array, const Block& block, int64_t position, int64_t column,
                      char separator);

} // namespace tg
