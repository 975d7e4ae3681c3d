#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tg {

/// A document of metadata, or a part of one. The accessors throw Damaged, naming the key.
struct Json {
    enum class Kind { Scalar, String, Array, Object };

    Kind kind = Kind::Scalar;
    std::string key;         ///< Of the member that it is, or in whose list it lies.
    std::string text;        ///< A string's content, or a scalar as the document spells it.
    std::vector<Json> items; ///< Or members.

    /// Also takes what Python writes: NaN, Infinity, and integers of any length. Errors call it `name`.
    static Json parse(std::string_view document, std::string_view name);

    /// Null if there is no such member.
    const Json* find(std::string_view name) const;
    const Json& at(std::string_view name) const;
    /// Empty if there is no such member.
    std::string_view textAt(std::string_view name) const;

    bool isNull() const { return kind == Kind::Scalar && text == "null"; }
    int64_t integer() const;
    /// A size or an offset.
    int64_t size() const;
    /// The number that follows the first `prefix` characters.
    uint64_t bits(size_t prefix, int base) const;
    double real() const;
    const std::vector<Json>& list() const;
    std::vector<int64_t> integers() const;

    /// On one line, for a person to read.
    std::string written() const;
    [[noreturn]] void failNot(std::string_view wanted) const;
};

} // namespace tg
