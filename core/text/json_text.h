#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tg {

// JSON is put together as text, since Qt's JSON classes round integers beyond 2^63.

/// In quotes and all ASCII, so that it is safe on a terminal too.
std::string jsonString(std::string_view text);
/// `null` for NaN and infinities, which JSON lacks.
std::string jsonNumber(double value);
/// Each item or value is JSON already.
std::string jsonArray(const std::vector<std::string>& items);
std::string jsonObject(const std::vector<std::pair<std::string, std::string>>& members);

} // namespace tg
