#include "core/array/attributes.h"

#include "core/array/convert.h"

#include <fmt/format.h>

#include <bit>

namespace tg {
namespace {

template <typename... Cases> struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <typename... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

constexpr int64_t mostValuesShown = 1000;

/// Appends nested lists of the values from `next` on. Each list ends in "..." once enough have been shown.
void appendLists(std::string& text, const Block& block, size_t axis, int64_t& next) {
    if (axis == block.shape.size()) {
        const std::string_view quote = block.dtype == DType::String && axis > 0 ? "'" : "";
        text.append(quote).append(block.textAt(next++)).append(quote);
        return;
    }
    text += '[';
    for (int64_t i = 0; i < block.shape[axis]; ++i) {
        text += i > 0 ? ", " : "";
        if (next >= mostValuesShown) {
            text += "...";
            break;
        }
        appendLists(text, block, axis + 1, next);
    }
    text += ']';
}

std::string textOfBlock(const Block& block) {
    if (block.count() == 0)
        return "[]";
    std::string text;
    int64_t next = 0;
    appendLists(text, block, 0, next);
    return text;
}

template <typename T> std::optional<T> valueIfAny(const Result<T>& result) {
    return result ? std::optional(*result) : std::nullopt;
}

} // namespace

const Block* AttributeValue::block() const {
    const auto* values = std::get_if<std::shared_ptr<const Block>>(&m_value);
    return values ? values->get() : nullptr;
}

const Json* AttributeValue::json() const {
    const auto* minified = std::get_if<MinifiedJson>(&m_value);
    return minified ? &minified->json : std::get_if<Json>(&m_value);
}

std::optional<int64_t> AttributeValue::integer() const {
    if (const auto* number = std::get_if<int64_t>(&m_value))
        return *number;
    if (const auto* items = std::get_if<ItemCount>(&m_value))
        return items->count;
    if (const auto* size = std::get_if<ByteCount>(&m_value))
        return size->bytes;
    if (const Json* number = json(); number && number->kind() == Json::Kind::Integer)
        return valueIfAny(attempt([&] { return number->integer(); }));
    const Block* values = block();
    if (!values || values->count() != 1 || values->dtype == DType::String || values->dtype == DType::Bool)
        return std::nullopt;
    return visitNumeric(values->dtype, [&]<typename T>(T) -> std::optional<int64_t> {
        if constexpr (std::is_integral_v<T>) {
            if (const T number = values->values<T>()[0]; std::in_range<int64_t>(number))
                return static_cast<int64_t>(number);
        }
        return std::nullopt;
    });
}

std::optional<double> AttributeValue::real() const {
    if (const auto* number = std::get_if<double>(&m_value))
        return *number;
    if (const auto* number = std::get_if<uint64_t>(&m_value))
        return static_cast<double>(*number);
    if (const Json* number = json(); number && !number->isString())
        return valueIfAny(attempt([&] { return number->real(); }));
    if (const Block* values = block(); values && values->count() == 1) {
        const DTypeKind kind = dtypeKind(values->dtype);
        if (kind != DTypeKind::Float && kind != DTypeKind::Signed && kind != DTypeKind::Unsigned)
            return std::nullopt;
        double number = 0;
        toDoubles(values->dtype, values->data.data(), {&number, 1});
        return number;
    }
    const std::optional<int64_t> whole = integer();
    return whole ? std::optional(static_cast<double>(*whole)) : std::nullopt;
}

std::optional<std::string_view> AttributeValue::string() const {
    if (const auto* text = std::get_if<std::string>(&m_value))
        return *text;
    if (const Json* text = json(); text && text->isString())
        return text->text();
    if (const Block* values = block(); values && values->dtype == DType::String && values->count() == 1)
        return values->stringAt(0);
    return std::nullopt;
}

std::string AttributeValue::displayText(size_t enough) const {
    if (const Json* text = json(); text && text->isString())
        return std::string(text->text().substr(0, enough));
    const Overloaded textOf{[](std::monostate) -> std::string { return "None"; },
                            [](bool flag) -> std::string { return flag ? "True" : "False"; },
                            [](int64_t number) { return std::to_string(number); },
                            [](uint64_t number) { return std::to_string(number); },
                            [](double number) { return formatFloat(number); },
                            [&](const std::string& text) { return text.substr(0, enough); },
                            [](const std::shared_ptr<const Block>& values) { return textOfBlock(*values); },
                            [&](const Json& value) { return value.written(enough); },
                            [&](const MinifiedJson& value) { return value.json.minified(enough); },
                            [](ItemCount items) {
                                return formatCount(items.count) +
                                       (items.outOf ? " of " + formatCount(*items.outOf) : "");
                            },
                            [](ByteCount size) { return formatBytes(size.bytes); }};
    return std::visit(textOf, m_value);
}

std::string AttributeValue::sortKey() const {
    if (const Block* values = block())
        return fmt::format("{} {} {}{}", dtypeName(values->dtype), formatShape(values->shape),
                           values->offsets.text(), values->data.text());
    if (const std::optional<std::string_view> text = string()) // Whether it came as JSON or not.
        return "string " + std::string(*text);
    if (const Json* value = json())
        return "json " + value->minified();
    if (const auto* number = std::get_if<double>(&m_value))
        return fmt::format("float {}", std::bit_cast<uint64_t>(*number));
    if (const auto* size = std::get_if<ByteCount>(&m_value))
        return fmt::format("bytes {}", size->bytes);
    return fmt::format("{} {}", m_value.index(), displayText()); // For these types the text is exact.
}

std::strong_ordering AttributeValue::operator<=>(const AttributeValue& other) const {
    return sortKey() <=> other.sortKey();
}

Attribute Attributes::Iterator::operator*() const {
    const auto* members = std::get_if<Json::Items>(m_part);
    if (!members)
        return std::get<Attribute>(*m_part);
    const Json member = *m_member.value_or(members->begin());
    return {member.key(), member};
}

Attributes::Iterator& Attributes::Iterator::operator++() {
    const auto* members = std::get_if<Json::Items>(m_part);
    if (members)
        m_member = ++m_member.value_or(members->begin());
    if (!members || m_member == members->end())
        *this = Iterator(m_part + 1);
    return *this;
}

Attributes Attributes::ofMembers(const Json& object) {
    Attributes attributes;
    attributes.m_size = object.isObject() ? object.items().size() : 0;
    if (attributes.m_size > 0)
        attributes.m_parts.emplace_back(object.items());
    return attributes;
}

Attributes Attributes::ofUnnamed(AttributeValue value) {
    Attributes attributes{{"value", std::move(value)}};
    attributes.m_beginsUnnamed = true;
    return attributes;
}

void Attributes::push_back(Attribute attribute) {
    m_parts.emplace_back(std::move(attribute));
    ++m_size;
}

void Attributes::append(const Attributes& others) {
    if (empty())
        m_beginsUnnamed = others.m_beginsUnnamed;
    m_parts.insert(m_parts.end(), others.m_parts.begin(), others.m_parts.end());
    m_size += others.m_size;
}

void Attributes::abbreviate(size_t most) {
    if (m_size <= most)
        return;
    Attributes kept;
    for (Iterator next = begin(); kept.size() < most; ++next)
        kept.push_back(*next);
    kept.emplace_back("…", "and more");
    *this = std::move(kept);
}

std::optional<AttributeValue> Attributes::find(std::string_view name) const {
    for (const Part& part : m_parts) {
        if (const auto* members = std::get_if<Json::Items>(&part)) {
            for (const Json& member : *members) {
                if (member.key() == name)
                    return member;
            }
        } else if (const auto& attribute = std::get<Attribute>(part); attribute.name == name) {
            return attribute.value;
        }
    }
    return std::nullopt;
}

const AttributeValue* Attributes::unnamed() const {
    return m_beginsUnnamed && m_size == 1 ? &std::get<Attribute>(m_parts.front()).value : nullptr;
}

} // namespace tg
