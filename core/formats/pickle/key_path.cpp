#include "core/formats/pickle/key_path.h"

#include <fmt/core.h>

#include <algorithm>

namespace tg::pickle {
namespace {

bool mayFollowDot(std::string_view name) {
    constexpr std::string_view keywords =
        " False None True and as assert async await break class continue def del elif else except finally "
        "for "
        "from global if import in is lambda nonlocal not or pass raise return try while with yield ";
    const auto isLetter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    return !name.empty() && isLetter(name[0]) &&
           std::ranges::all_of(name, [&](char c) { return isLetter(c) || (c >= '0' && c <= '9'); }) &&
           keywords.find(fmt::format(" {} ", name)) == keywords.npos;
}

} // namespace

KeyPath KeyPath::below(std::string_view label, std::string_view step) const {
    const std::string joined = prefix + std::string(label);
    return {joined, joined + "/",
            code && !step.empty() ? std::optional(*code + std::string(step)) : std::nullopt};
}

KeyPath KeyPath::item(size_t position) const {
    return below(std::to_string(position), fmt::format("[{}]", position));
}

KeyPath KeyPath::entry(const Value& key, std::string_view label) const {
    const std::string literal = pythonLiteral(key);
    if (literal.empty())
        return below(label, {});
    return below(key.is(Value::Kind::Text) ? key.text : literal, "[" + literal + "]");
}

KeyPath KeyPath::attribute(const Value& key, std::string_view label) const {
    if (!key.is(Value::Kind::Text))
        return unreachable().entry(key, label);
    return below(key.text, mayFollowDot(key.text) ? fmt::format(".{}", key.text)
                                                  : fmt::format(".__dict__[{}]", asciiLiteral(key.text)));
}

} // namespace tg::pickle
