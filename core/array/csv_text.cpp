#include "core/array/csv_text.h"

namespace tg {

std::string csvCell(std::string_view text, char separator) {
    const bool looksLikeFormula = text.find_first_of("=+-@\t\r") == 0;
    std::string cell = looksLikeFormula ? "'" : "";
    for (const char c : text)
        cell.append(c == '"' ? 2 : 1, c);
    // Unquoted, an empty cell alone on its line would be skipped as a blank line.
    const bool needsQuotes = text.empty() || text.find_first_of(std::string{separator, '"', '\n', '\r', ';',
                                                                            '\t'}) != std::string_view::npos;
    return needsQuotes ? '"' + cell + '"' : cell;
}

} // namespace tg
