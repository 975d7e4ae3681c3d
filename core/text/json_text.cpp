#include "core/text/json_text.h"

#include "core/text/text.h"

#include <QString>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tg {

bool needsNoEscapes(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

std::string jsonString(std::string_view text) {
    if (needsNoEscapes(text))
        return std::string(1, '"').append(text).append(1, '"');
    // Decoded with its opening quote, or Qt would drop a leading U+FEFF.
    const QString decoded = QString::fromStdString("\"" + std::string(text));
    std::string json = "\"";
    for (const QChar c : QStringView(decoded).sliced(1)) {
        if (c == u'"' || c == u'\\')
            json += {'\\', c.toLatin1()};
        else if (c >= u' ' && c <= u'~')
            json += c.toLatin1();
        else
            json += fmt::format("\\u{:04x}", int{c.unicode()});
    }
    return json + '"';
}

std::string jsonNumber(double value) {
    return std::isfinite(value) ? formatFloat(value) : "null";
}

std::string jsonArray(const std::vector<std::string>& items) {
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string jsonObject(const JsonMembers& members) {
    std::string json = "{";
    for (const auto& [key, value] : members)
        json.append(json.size() == 1 ? "" : ", ").append(jsonString(key)).append(": ").append(value);
    json += '}';
    return json;
}

} // namespace tg
