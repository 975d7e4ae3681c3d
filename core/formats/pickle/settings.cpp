#include "core/formats/pickle/settings.h"

#include "core/engine/slicer.h"
#include "core/formats/pytorch/tensors/tensors.h"
#include "core/text/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

constexpr int deepest = 6;
constexpr size_t longestLine = 300;
constexpr size_t longestString = 64 * KiB;

/// It cuts between characters.
std::string abbreviated(std::string_view text, size_t most) {
    if (text.size() <= most)
        return std::string(text);
    while (most > 0 && (text[most] & 0xc0) == 0x80)
        --most;
    return std::string(text.substr(0, most)) + "…";
}

std::string longIntegerText(std::string_view bytes) {
    __extension__ __int128 number = static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
    if (bytes.size() > sizeof(number))
        return fmt::format("an integer of {} bytes", bytes.size());
    bytes.copy(reinterpret_cast<char*>(&number), bytes.size());
    return fmt::format("{}", number);
}

} // namespace

bool isBlob(const Value& value) {
    constexpr int64_t longestDigest = 64;
    return bytesIn(value).length() > longestDigest;
}

bool Settings::isSetting(const Value& value, int depth) {
    if (isBlob(value) || m_numbers.isArray(value) ||
        (value.isSequence() && value.items.size() > m_longestList))
        return false;
    if (value.items.empty() || isNumpyScalar(value))
        return true;
    if (value.is(Kind::Dict) || pytorch::isTensor(value) || isNumpyArray(value) || depth > deepest)
        return false;
    // False until proven, which also ends a cycle.
    const auto [known, isNew] = m_verdicts.try_emplace(&value, false);
    bool& verdict = known->second;
    if (!isNew)
        return verdict;
    const auto isPlain = [&](const Value* item) { return !item || isSetting(*item, depth + 1); };
    if (value.is(Kind::Object))
        return verdict = isPlain(value.items[Value::Arguments]) && value.at(Value::State).is(Kind::None) &&
                         !value.items[Value::ListItems] && !value.items[Value::DictItems];
    return verdict = std::ranges::all_of(value.items, isPlain);
}

AttributeValue Settings::attributeOf(const Value& value) {
    static const Json emptyDict = Json::parse("{}", "an empty dict");
    if (isNumpyScalar(value)) {
        const Array scalar = m_numpy.arrayOf(value);
        if (!scalar.problem() && scalar.dtype != DType::String)
            return readBox(scalar, {}, m_job);
    }
    switch (value.kind) {
    case Kind::None:
        return {};
    case Kind::Bool:
        return value.number != 0;
    case Kind::Integer:
        return value.number;
    case Kind::Float:
        return value.asReal("value");
    case Kind::Dict:
        return emptyDict;
    default:
        return textOf(value);
    }
}

std::string Settings::textOf(const Value& value) {
    if (value.is(Kind::Text))
        return abbreviated(value.text, longestString);
    std::string text;
    append(value, text, 0);
    return text;
}

void Settings::append(const Value& value, std::string& text, int depth) {
    if (isNumpyScalar(value)) {
        const Array scalar = m_numpy.arrayOf(value);
        const auto shown = attempt([&] {
            return scalar.byteSize() <= 4 * KiB ? readBox(scalar, {}, m_job).textAt(0)
                                                : "a long NumPy string";
        });
        text += shown ? *shown : "a NumPy scalar of type " + scalar.typeName();
    } else if (value.isSequence()) {
        appendItems(value, text, depth);
        if (value.is(Kind::Tuple) && value.items.size() == 1)
            text.insert(text.size() - 1, ",");
    } else if (value.isEncodedBytes()) {
        text += "b" + inQuotes(abbreviated(value.argument(0).text, longestLine));
    } else if (value.is(Kind::Object)) {
        text += abbreviated(value.called(), longestLine);
        appendItems(value.at(Value::Arguments), text, depth);
    } else if (value.is(Kind::Text) || value.is(Kind::Bytes)) {
        text += (value.is(Kind::Bytes) ? "b" : "") + inQuotes(abbreviated(value.text, longestLine));
    } else if (value.is(Kind::Global)) {
        text += abbreviated(value.text, longestLine);
    } else if (value.is(Kind::Float)) {
        text += formatFloat(value.asReal("value"));
    } else if (value.is(Kind::LongInteger)) {
        text += value.number != 0 ? abbreviated(value.text, longestLine) : longIntegerText(value.text);
    } else {
        text += value.is(Kind::Dict) ? "{}" : pythonLiteral(value);
    }
}

void Settings::appendItems(const Value& sequence, std::string& text, int depth) {
    text += sequence.is(Kind::List) ? '[' : '(';
    size_t shown = 0;
    for (; shown < sequence.items.size() && text.size() < longestLine && depth <= deepest; ++shown) {
        text += shown > 0 ? ", " : "";
        append(sequence.at(shown), text, depth + 1);
    }
    if (shown < sequence.items.size())
        text += fmt::format("{}… {} in all", shown > 0 ? ", " : "",
                            formatCount(std::ssize(sequence.items), "item"));
    text += sequence.is(Kind::List) ? ']' : ')';
}

} // namespace tg::pickle
