#include "core/text/csv_text.h"

namespace tg {

std::string csvCell(std::string_view text, char separator, bool isAlwaysQuoted) {
    // A spreadsheet may trim a cell before it looks for a formula.
    const size_t sign = text.find_first_of("=+-@");
    const bool looksLikeFormula =
        text.find_first_of("\t\r") == 0 || (sign != text.npos && sign == text.find_first_not_of(" \t\r\n"));
    std::string cell = looksLikeFormula ? "'" : "";
    for (const char c : text)
        cell.append(c == '"' ? 2 : 1, c);
    // Unquoted, an empty cell alone on its line would be skipped as a blank line, and U+FEFF taken for a BOM.
    const bool needsQuotes =
        isAlwaysQuoted || text.empty() || text.starts_with("\xef\xbb\xbf") ||
        text.find_first_of(std::string{separator, '"', '\n', '\r', ';', '\t'}) != text.npos;
    return needsQuotes ? '"' + cell + '"' : cell;
}

} // namespace tg
