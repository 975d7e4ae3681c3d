#include "app/cli/match_printer.h"

#include "app/cli/terminal.h"
#include "core/array/json_text.h"
#include "core/array/limits.h"
#include "core/array/text.h"

#include <cmath>

namespace tg::cli {
namespace {

/// JSON has no NaN or Inf. Python's float() and JavaScript's Number() both read these strings.
std::string jsonFloat(double value) {
    if (std::isfinite(value))
        return jsonNumber(value);
    return jsonString(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
}

/// Floats are widened, so that a reader of doubles gets the very value.
std::string jsonValue(const Block& block) {
    return visitNumeric(block.dtype, [&]<typename T>(T) {
        const T value = block.values<T>().front();
        if constexpr (std::is_integral_v<T>)
            return std::to_string(value);
        else if constexpr (isSmallFloat<T>)
            return jsonFloat(floatOf(block.dtype, value));
        else if constexpr (isComplex<T>)
            return jsonArray({jsonFloat(value.real()), jsonFloat(value.imag())});
        else if constexpr (std::is_same_v<T, Ticks>)
            return value.isNaT() ? jsonFloat(NAN) : std::to_string(value.count);
        else
            return jsonFloat(value);
    });
}

} // namespace

MatchPrinter::MatchPrinter(int64_t total, bool asJson)
    : m_total(total), m_asJson(asJson),
      m_text(asJson ? fmt::format(R"({{"total": {}, "matches": [)", total) : "") {}

void MatchPrinter::add(const Array& array, const Box& box, const Match& match) {
    if (m_listed++ > 0) {
        m_text += m_asJson ? "," : "";
        if (std::ssize(m_text) > 64 * KiB) {
            printLine(m_text);
            m_text.clear();
        } else {
            m_text += m_asJson ? ' ' : '\n';
        }
    }
    const std::string index = formatIndex(match.indexIn(box));
    const Block value = match.value(array.dtype);
    m_text += m_asJson ? fmt::format(R"({{"name": {}, "index": {}, "value": {}}})", jsonString(array.name),
                                     index, jsonValue(value))
                       : fmt::format("{}{} = {}", printable(array.name), index, value.textAt(0));
}

void MatchPrinter::finish(const Fields& skipped) {
    if (!m_asJson)
        return printLine(
            fmt::format("{}{}{} match{}{}", m_text, m_listed > 0 ? "\n" : "", formatCount(m_total),
                        m_total == 1 ? "" : "es",
                        m_listed < m_total ? fmt::format(", {} listed", formatCount(m_listed)) : ""));
    std::vector<std::string> objects;
    for (const auto& [name, reason] : skipped)
        objects.push_back(jsonObject({{"name", jsonString(name)}, {"error", jsonString(reason)}}));
    printLine(m_text + (objects.empty() ? "]}" : R"(], "skipped": )" + jsonArray(objects) + "}"));
}

} // namespace tg::cli
