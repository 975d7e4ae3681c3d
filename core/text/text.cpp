#include "core/text/text.h"

#include "core/base/error.h"

#include <QRegularExpression>
#include <QString>
#include <fmt/format.h>

#include <array>
#include <cmath>

namespace tg {
namespace {

QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Unicode's Bidi_Control characters, its line and paragraph separators, and the byte order mark.
bool steersText(char16_t code) {
    return code == 0x061c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

QString escaped(char16_t code) {
    switch (code) {
    case u'\n':
        return QStringLiteral("\\n");
    case u'\r':
        return QStringLiteral("\\r");
    case u'\t':
        return QStringLiteral("\\t");
    default:
        return code < 0x100 ? QString::asprintf("\\x%02x", code) : QString::asprintf("\\u%04x", code);
    }
}

template <typename T> std::string shortest(T value) {
    if (std::isnan(value))
        return "nan";
    std::string text = fmt::to_string(value);
    if (text.find_first_of(".ei") == std::string::npos)
        text += ".0";
    return text;
}

} // namespace

bool isUtf8(std::string_view text) {
    return QByteArrayView(text.data(), static_cast<qsizetype>(text.size())).isValidUtf8();
}

size_t characterCount(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char c) { return (c & 0xc0) != 0x80; });
}

bool naturallyBefore(std::string_view a, std::string_view b) {
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    const auto takeNumber = [&](std::string_view& text) {
        text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
        const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
        text.remove_prefix(digits.size());
        return std::pair(digits.size(), digits);
    };
    std::string_view left = a;
    std::string_view right = b;
    while (!left.empty() && !right.empty()) {
        if (isDigit(left[0]) && isDigit(right[0])) {
            if (const auto order = takeNumber(left) <=> takeNumber(right); order != 0)
                return order < 0;
        } else if (left[0] == right[0]) {
            left.remove_prefix(1);
            right.remove_prefix(1);
        } else {
            break;
        }
    }
    return left == right ? a < b : left < right;
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
        return std::string(text);
    const bool isText = isUtf8(text);
    // After a space, or Qt would drop a leading U+FEFF.
    const QString source = isText ? toQString(" " + std::string(text)).sliced(1)
                                  : QString::fromLatin1(text.data(), static_cast<qsizetype>(text.size()));
    QString safe;
    for (const QChar c : source) {
        const bool isRawByte = !isText && c.unicode() >= 0x80;
        if (isRawByte || c.category() == QChar::Other_Control || steersText(c.unicode()))
            safe += escaped(c.unicode());
        else
            safe += c;
    }
    return safe.toStdString();
}

std::string inQuotes(std::string_view text) {
    return fmt::format("'{}'", printable(text));
}

bool containsIgnoringCase(std::string_view text, std::string_view part) {
    return toQString(text).contains(toQString(part), Qt::CaseInsensitive);
}

std::string formatFloat(float value) {
    return shortest(value);
}

std::string formatFloat(double value) {
    return shortest(value);
}

std::string formatCount(int64_t count) {
    std::string digits = std::to_string(count);
    for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3)
        digits.insert(digits.begin() + at, ',');
    return digits;
}

std::string formatCount(int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", formatCount(count), noun, count == 1 ? "" : "s");
}

std::string formatBytes(int64_t bytes) {
    if (bytes < 1024)
        return fmt::format("{} B", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = static_cast<double>(bytes) / 1024;
    size_t unit = 0;
    for (; value >= 1024; ++unit)
        value /= 1024;
    return fmt::format("{:.{}f} {}", value, value >= 100 || value == std::floor(value) ? 0 : 1, units[unit]);
}

int64_t parseByteSize(std::string_view text) {
    static const QRegularExpression form(QStringLiteral(R"(^\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?\s*$)"));
    const auto match = form.match(toQString(text).toLower());
    if (!match.hasMatch())
        fail(ErrorKind::Usage, "{} is not a size; write one such as 256MiB or 2GiB", inQuotes(text));
    const auto power = match.hasCaptured(2) ? QStringView(u"kmgt").indexOf(match.captured(2)) + 1 : 0;
    const double bytes = std::ldexp(match.captured(1).toDouble(), static_cast<int>(power) * 10);
    if (bytes >= 0x1p62)
        fail(ErrorKind::Usage, "the size {} is too large", inQuotes(text));
    return static_cast<int64_t>(bytes);
}

} // namespace tg
