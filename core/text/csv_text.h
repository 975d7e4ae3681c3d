#pragma once

#include <string>
#include <string_view>

namespace tg {

/// Text as one cell: quoted where needed, and behind an apostrophe where a spreadsheet would take
/// it for a formula. Not for numbers, whose minus sign would get that apostrophe too.
std::string csvCell(std::string_view text, char separator = ',', bool isAlwaysQuoted = false);

} // namespace tg
