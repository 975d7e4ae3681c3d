#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tg {

// JSON is put together as text, since Qt's JSON classes round integers beyond 2^63.

/// A member of an object that is being written.
struct JsonMember {
    JsonMember(std::string_view name, std::string json) : key(name), value(std::move(json)) {}

    std::string key;
    std::string value; ///< JSON already.
};
using JsonMembers = std::vector<JsonMember>;

/// Whether `jsonString` would only put it in quotes.
bool needsNoEscapes(std::string_view text);
/// In quotes and all ASCII, so that it is safe on a terminal too.
std::string jsonString(std::string_view text);
/// `null` for NaN and infinities, which JSON lacks.
std::string jsonNumber(double value);
/// Each item is JSON already.
std::string jsonArray(const std::vector<std::string>& items);
std::string jsonObject(const JsonMembers& members);

} // namespace tg
