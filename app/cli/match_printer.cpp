#include "app/cli/match_printer.h"

#include "app/cli/coverage_report.h"
#include "app/cli/terminal.h"
#include "core/base/limits.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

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

void MatchPrinter::add(const Array& array, const Box& box, const Match& match, Job& job) {
    if (m_listed++ > 0) {
        m_text += m_asJson ? "," : "";
        if (std::ssize(m_text) > 64 * KiB) {
            printLine(m_text);
            m_text.clear();
        } else {
            m_text += m_asJson ? ' ' : '\n';
        }
    }
    const Index index = match.indexIn(box);
    const Block value = match.value();
    const std::optional<int64_t> record = recordAt(array, index, job);
    m_text += m_asJson ? fmt::format(R"({{"name": {}, "index": {}, "value": {}{}}})", jsonString(array.name),
                                     formatIndex(index), jsonValue(value),
                                     record ? fmt::format(R"(, "record": {})", *record) : "")
                       : fmt::format("{}{} = {}{}", printable(array.name), formatIndex(index),
                                     value.textAt(0), record ? fmt::format(" in record {}", *record) : "");
}

void MatchPrinter::finish(const Coverage& coverage) {
    if (!m_asJson) {
        if (m_listed > 0)
            printLine(m_text);
        printPassedOver(coverage);
        return printLine(
            fmt::format("{} match{}{}{}", formatCount(m_total), m_total == 1 ? "" : "es",
                        coverage.isWhole() ? "" : " in what was read",
                        m_listed < m_total ? fmt::format(", {} listed", formatCount(m_listed)) : ""));
    }
    JsonMembers members = membersOf(coverage);
    std::vector<Unread> skipped = coverage.unread;
    std::erase_if(skipped, [](const Unread& one) { return one.array.empty(); });
    if (!skipped.empty())
        members.emplace(members.begin(), "skipped", asJson(skipped));
    m_text += ']';
    for (const auto& [name, value] : members)
        m_text += fmt::format(", {}: {}", jsonString(name), value);
    printLine(m_text + '}');
}

} // namespace tg::cli
