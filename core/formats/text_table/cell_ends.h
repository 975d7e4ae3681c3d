#pragma once

#include <cstdint>
#include <string_view>

namespace tg::text_table {

/// So many bytes of text are looked at together.
inline constexpr int64_t cellEndsStep = 64;

struct CellEnds {
    /// Gets the offset of each separator and line feed outside quotes. It has room for one at each byte, and
    /// for `cellEndsStep` more.
    int32_t* offsets;
    int64_t cells = 0;
    int64_t lines = 0;
    int64_t returns = 0;
};

/// Vectorised, for text that begins with a row and ends with a line feed. False if a cell has several lines,
/// a quote is not where RFC 4180 has it, or a carriage return stands alone.
bool findCellEnds(std::string_view text, char separator, bool hasQuotes, CellEnds& ends);

} // namespace tg::text_table
