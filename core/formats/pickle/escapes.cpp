#include "core/formats/pickle/escapes.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace tg::pickle {
namespace {

/// Takes exactly `count` digits off the front.
std::optional<uint32_t> takeDigits(std::string_view& text, size_t count, int base) {
    uint32_t number = 0;
    if (count == 0 || text.size() < count ||
        std::from_chars(text.data(), text.data() + count, number, base).ptr != text.data() + count)
        return std::nullopt;
    text.remove_prefix(count);
    return number;
}

/// Also a lone surrogate, as the binary protocols keep it.
void appendUtf8(std::string& text, uint32_t code) {
    const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(more == 0 ? code : (0xff80U >> more) | (code >> (6 * more)));
    for (int left = more - 1; left >= 0; --left)
        text += static_cast<char>(0x80 | ((code >> (6 * left)) & 0x3f));
}

} // namespace

std::optional<std::string> unquoted(std::string_view line) {
    if (line.size() < 2 || (line[0] != '\'' && line[0] != '"') || line.back() != line[0])
        return std::nullopt;
    constexpr std::string_view letters = "\\'\"abfnrtv";
    constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
    std::string bytes;
    for (std::string_view rest = line.substr(1, line.size() - 2); !rest.empty();) {
        const char first = rest[0];
        rest.remove_prefix(1);
        if (first != '\\') {
            bytes += first;
        } else if (rest.empty()) {
            return std::nullopt;
        } else if (const size_t letter = letters.find(rest[0]); letter != letters.npos) {
            bytes += meanings[letter];
            rest.remove_prefix(1);
        } else if (rest[0] == 'x') {
            rest.remove_prefix(1);
            const std::optional<uint32_t> code = takeDigits(rest, 2, 16);
            if (!code)
                return std::nullopt;
            bytes += static_cast<char>(*code);
        } else {
            const std::string_view start = rest.substr(0, 3);
            const size_t count = std::min(start.find_first_not_of("01234567"), start.size());
            bytes += static_cast<char>(takeDigits(rest, count, 8).value_or('\\'));
        }
    }
    return bytes;
}

std::optional<std::string> fromRawUnicode(std::string_view line) {
    std::string text;
    while (!line.empty()) {
        std::optional<uint32_t> code = static_cast<uint8_t>(line[0]);
        if (line.starts_with("\\u") || line.starts_with("\\U")) {
            const size_t count = line[1] == 'u' ? 4 : 8;
            line.remove_prefix(2);
            code = takeDigits(line, count, 16);
        } else {
            line.remove_prefix(1);
        }
        if (!code || *code > 0x10ffff)
            return std::nullopt;
        appendUtf8(text, *code);
    }
    return text;
}

} // namespace tg::pickle
