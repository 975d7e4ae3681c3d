#include "core/formats/pickle/value.h"

#include "core/array/block.h"
#include "core/base/error.h"
#include "core/base/limits.h"

#include <QList>
#include <QString>

#include <bit>
#include <cmath>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

const Value none;

[[noreturn]] void failWrongKind(std::string_view what) {
    fail(ErrorKind::Damaged, "its description is damaged: its {} is missing or not valid", what);
}

template <typename Codes> std::string quoted(const Codes& codes) {
    std::string literal = "'";
    for (const uint32_t code : codes) {
        if (code == '\'' || code == '\\')
            literal += {'\\', static_cast<char>(code)};
        else if (code >= ' ' && code <= '~')
            literal += static_cast<char>(code);
        else if (code <= 0xff)
            literal += fmt::format("\\x{:02x}", code);
        else
            literal += code <= 0xffff ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
    }
    return literal + "'";
}

std::string scalarLiteral(const Value& value) {
    if (value.extent)
        return {};
    switch (value.kind) {
    case Kind::None:
        return "None";
    case Kind::Bool:
        return value.number != 0 ? "True" : "False";
    case Kind::Integer:
        return std::to_string(value.number);
    case Kind::Float:
        return std::isfinite(value.asReal("value")) ? formatFloat(value.asReal("value")) : "";
    case Kind::Text:
        return asciiLiteral(value.text);
    case Kind::Bytes:
        return "b" +
               quoted(std::span(reinterpret_cast<const uint8_t*>(value.text.data()), value.text.size()));
    default:
        return {};
    }
}

} // namespace

const Value& Value::at(size_t position) const {
    return position < items.size() && items[position] ? *items[position] : none;
}

const Value& Value::member(std::string_view key) const {
    constexpr size_t mostKeys = 64;
    for (size_t i = 0; is(Kind::Dict) && i < std::min(items.size(), 2 * mostKeys); i += 2) {
        if (at(i).text == key)
            return at(i + 1);
    }
    return none;
}

int64_t Value::asCount(std::string_view what) const {
    if (!is(Kind::Integer) || number < 0)
        failWrongKind(what);
    return number;
}

double Value::asReal(std::string_view what) const {
    if (!is(Kind::Integer) && !is(Kind::Float))
        failWrongKind(what);
    return is(Kind::Float) ? std::bit_cast<double>(number) : static_cast<double>(number);
}

Shape Value::asShape(std::string_view what) const {
    const Value& lengths = called() == "torch.Size" ? argument(0) : *this;
    if (!lengths.isSequence())
        failWrongKind(what);
    if (lengths.items.size() > limits::rank)
        fail(ErrorKind::OverLimit, "rank {} is over the limit of {}", lengths.items.size(), limits::rank);
    Shape shape;
    for (const Value* length : lengths.items)
        shape.push_back(length->asCount(what));
    return shape;
}

std::string asciiLiteral(std::string_view text) {
    // Behind a space, or Qt would drop a leading U+FEFF.
    return quoted(QString::fromStdString(" " + std::string(text)).toUcs4().sliced(1));
}

std::string pythonLiteral(const Value& value) {
    if (!value.is(Kind::Tuple))
        return scalarLiteral(value);
    constexpr size_t longest = 1000;
    std::string items;
    for (const Value* item : value.items) {
        const std::string literal = item->text.size() < longest ? scalarLiteral(*item) : "";
        if (literal.empty() || items.size() > longest)
            return {};
        items += (items.empty() ? "" : ", ") + literal;
    }
    return fmt::format("({}{})", items, value.items.size() == 1 ? "," : "");
}

} // namespace tg::pickle
