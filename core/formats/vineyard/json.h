#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tg::vineyard {

/// A message from the server, or a part of one. The accessors throw Damaged, naming the key.
struct Json {
    enum class Kind { Scalar, String, Array, Object };

    Kind kind = Kind::Scalar;
    std::string key;         ///< If it is a member of an object.
    std::string text;        ///< A string's content, or a scalar as JSON spells it.
    std::vector<Json> items; ///< Or members.

    static Json parse(std::string_view document);

    /// Null if there is no such member.
    const Json* find(std::string_view name) const;
    const Json& at(std::string_view name) const;
    /// Empty if there is no such member.
    std::string_view textAt(std::string_view name) const;

    int64_t integer() const;
    /// A size or an offset.
    int64_t size() const;
    /// All 64 bits, from a number or from the text "o…".
    uint64_t id() const;
    /// Reads a list such as "[2, 3]", which metadata keeps as a string. Empty if there is no such member.
    std::vector<int64_t> integersAt(std::string_view name) const;
};

} // namespace tg::vineyard
