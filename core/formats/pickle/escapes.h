#pragma once

#include <optional>
#include <string>

// How protocol 0 spells strings. Each gives nothing for a line that Python would refuse.
namespace tg::pickle {

/// The bytes of a Python 2 string, from its `repr`.
std::optional<std::string> unquoted(std::string_view line);

/// UTF-8, from Python's "raw-unicode-escape".
std::optional<std::string> fromRawUnicode(std::string_view line);

} // namespace tg::pickle
