#pragma once

#include "core/base/error.h"

#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

namespace tg {

/// An immutable JSON value: a view into a parsed document, which it keeps alive. Copies are cheap.
/// An accessor that finds the wrong type throws Damaged, naming the value's key.
class Json {
public:
    enum class Kind : uint8_t { Null, Bool, Integer, Real, String, Array, Object };
    class Items;

    /// Null.
    Json() = default;
    /// Also takes what Python writes: NaN, Infinity, integers of any length and a byte order mark.
    /// Errors call the document `name`. Throws JsonSyntaxError, or OverLimit for its nesting.
    static Json parse(std::string_view document, std::string_view name);
    /// An equal value that does not keep the rest of its document in memory.
    Json detached() const;

    Kind kind() const;
    bool isNull() const { return kind() == Kind::Null; }
    bool isString() const { return kind() == Kind::String; }
    bool isArray() const { return kind() == Kind::Array; }
    bool isObject() const { return kind() == Kind::Object; }
    /// Of the member that it is, or in whose list it lies.
    std::string_view key() const { return m_key; }

    /// The first member of that name. Only an object has any.
    std::optional<Json> find(std::string_view name) const;
    Json at(std::string_view name) const;
    /// Empty if there is no such member.
    std::string_view textAt(std::string_view name) const;
    /// Nothing unless the member is true or false.
    std::optional<bool> boolAt(std::string_view name) const;
    /// An array's items or an object's members. Other values have none.
    Items items() const;
    /// The items of what must be an array.
    Items list() const;

    /// A string's content, or another scalar as the document spells it. Empty for an array or an object.
    std::string_view text() const;
    /// The content of what must be a string.
    std::string_view string() const;

    // Some writers put numbers in quotes, so these also take a string that spells one.
    int64_t integer() const;
    /// An integer that is not negative, such as a size or an offset.
    int64_t size() const;
    /// An unsigned integer, which follows the first `prefix` characters.
    uint64_t unsignedInteger(size_t prefix = 0, int base = 10) const;
    double real() const;
    std::vector<int64_t> integers() const;
    /// A list of integers that are neither negative nor in quotes.
    std::vector<int64_t> sizes() const;

    /// On one line, for a person to read: strings are not escaped. It may stop after `enough` bytes.
    std::string written(size_t enough = SIZE_MAX) const;
    /// The same without spaces.
    std::string minified(size_t enough = SIZE_MAX) const;
    [[noreturn]] void failNot(std::string_view wanted) const;

private:
    Json(std::shared_ptr<const char> record, std::string_view key)
        : m_record(std::move(record)), m_key(key) {}

    /// Points at the value's record in the tape, and owns the whole tape.
    std::shared_ptr<const char> m_record;
    std::string_view m_key;
};

/// The values in an array or an object. They form a chain, so `size` and `[]` walk along it.
class Json::Items {
public:
    /// Valid for as long as its Items.
    class Iterator {
    public:
        using value_type = Json;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const Json* parent, const char* record) : m_parent(parent), m_record(record) {}

        Json operator*() const;
        Iterator& operator++();
        Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
        bool operator==(const Iterator&) const = default;

    private:
        const Json* m_parent = nullptr;
        const char* m_record = nullptr;
    };

    explicit Items(Json parent) : m_parent(std::move(parent)) {}

    Iterator begin() const;
    Iterator end() const;
    bool empty() const { return begin() == end(); }
    size_t size() const;
    /// Null beyond the last.
    Json operator[](size_t position) const;

private:
    Json m_parent;
};

/// The Damaged error for text that is not JSON.
struct JsonSyntaxError : Error {
    JsonSyntaxError(const std::string& sentence, std::optional<int64_t> lineNumber)
        : Error(ErrorKind::Damaged, sentence), line(lineNumber) {}

    /// Counts from 1. Unknown for bad UTF-8, and for a string that is never closed.
    std::optional<int64_t> line;
};

} // namespace tg
