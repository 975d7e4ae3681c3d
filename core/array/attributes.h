#pragma once

#include "core/array/block.h"
#include "core/text/json.h"

#include <compare>

namespace tg {

/// A number of things, which is shown as "60,000" or "10 of 12".
struct ItemCount {
    int64_t count = 0;
    std::optional<int64_t> outOf;
};

/// A size, which is shown as "44.9 MiB".
struct ByteCount {
    int64_t bytes = 0;
};

/// JSON that is shown without spaces, as its format writes it.
struct MinifiedJson {
    Json json;
};

/// The value of an attribute or of a header field, in the type that its file gives it. A number whose dtype
/// matters is a Block, as is a list. What a file holds as JSON stays JSON, scalars included.
class AttributeValue {
public:
    /// None.
    AttributeValue() = default;
    template <std::integral T> AttributeValue(T number) {
        if constexpr (std::is_same_v<T, bool>)
            m_value = number;
        else if (std::in_range<int64_t>(number))
            m_value = static_cast<int64_t>(number);
        else
            m_value = static_cast<uint64_t>(number);
    }
    AttributeValue(double number) : m_value(number) {}
    AttributeValue(std::string text) : m_value(std::move(text)) {}
    AttributeValue(std::string_view text) : m_value(std::string(text)) {}
    AttributeValue(const char* text) : m_value(std::string(text)) {}
    AttributeValue(Block values) : m_value(std::make_shared<const Block>(std::move(values))) {}
    AttributeValue(Json json) : m_value(std::move(json)) {}
    AttributeValue(MinifiedJson json) : m_value(std::move(json)) {}
    AttributeValue(ItemCount count) : m_value(count) {}
    AttributeValue(ByteCount size) : m_value(size) {}

    // Each of these gives nothing, or null, for a value of another type.
    /// Also from JSON, a count, or a Block of one value, if int64 holds it.
    std::optional<int64_t> integer() const;
    /// Any one real number, likewise. An integer beyond 2^53 is rounded.
    std::optional<double> real() const;
    /// Also from JSON, or a Block of one string.
    std::optional<std::string_view> string() const;
    const Block* block() const;
    const Json* json() const;

    /// The text for a person, which no logic reads. It may stop after `enough` bytes.
    std::string displayText(size_t enough = SIZE_MAX) const;

    /// An order for sets. Values are equal if their types and their bits are.
    std::strong_ordering operator<=>(const AttributeValue& other) const;
    bool operator==(const AttributeValue& other) const { return std::is_eq(*this <=> other); }

private:
    std::string sortKey() const;

    std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string, std::shared_ptr<const Block>,
                 Json, MinifiedJson, ItemCount, ByteCount>
        m_value;
};

struct Attribute {
    Attribute(std::string_view key, AttributeValue content) : name(key), value(std::move(content)) {}

    std::string name;
    AttributeValue value;

    std::strong_ordering operator<=>(const Attribute&) const = default;
};

/// Named values in their file's order. Names may come from a file, and may repeat.
class Attributes {
    /// A JSON object's members stay in their document, since millions of them would fill the memory.
    using Part = std::variant<Attribute, Json::Items>;

public:
    /// Gives each attribute by value.
    class Iterator {
    public:
        using value_type = Attribute;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        explicit Iterator(const Part* part) : m_part(part) {}

        Attribute operator*() const;
        Iterator& operator++();
        Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
        bool operator==(const Iterator&) const = default;

    private:
        const Part* m_part = nullptr;
        /// Unset at a part's first attribute.
        std::optional<Json::Items::Iterator> m_member;
    };

    Attributes() = default;
    Attributes(std::initializer_list<Attribute> attributes)
        : m_parts(attributes.begin(), attributes.end()), m_size(attributes.size()) {}
    /// None unless `object` is one. They keep its document in memory.
    static Attributes ofMembers(const Json& object);
    /// For a file that holds one value without a name, such as a pickled number. It is shown as "value".
    static Attributes ofUnnamed(AttributeValue value);

    void push_back(Attribute attribute);
    void emplace_back(std::string_view name, AttributeValue value) { push_back({name, std::move(value)}); }
    void append(const Attributes& others);
    /// Keeps the first `most`. If there were more, a last one says so.
    void abbreviate(size_t most);

    Iterator begin() const { return Iterator(m_parts.data()); }
    Iterator end() const { return Iterator(m_parts.data() + m_parts.size()); }
    size_t size() const { return m_size; }
    bool empty() const { return m_size == 0; }
    /// The first of that name, or none.
    std::optional<AttributeValue> find(std::string_view name) const;
    /// Null unless it comes from `ofUnnamed`, and nothing has been added.
    const AttributeValue* unnamed() const;

private:
    std::vector<Part> m_parts;
    size_t m_size = 0;
    bool m_beginsUnnamed = false;
};

} // namespace tg
