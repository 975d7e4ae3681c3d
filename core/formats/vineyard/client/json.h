#pragma once

#include "core/text/json.h"

namespace tg::vineyard {

Json parseReply(std::string_view text);

/// All 64 bits, from a number or from the text "o…".
uint64_t idIn(const Json& value);

/// Reads a list such as "[2, 3]", which metadata keeps as a string. Empty if there is no such member.
std::vector<int64_t> integersAt(const Json& object, std::string_view name);

} // namespace tg::vineyard
