#include "core/samples/bins/bar_conditions.h"

#include <fmt/format.h>

#include <bit>

namespace tg {
namespace {

std::string nameInFilter(const std::string& name) {
    constexpr auto keywords = std::to_array<std::string_view>({"and", "or", "not", "in", "True", "False"});
    const auto isLetter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    if (!name.empty() && isLetter(name[0]) && std::ranges::count(keywords, name) == 0 &&
        std::ranges::all_of(name, [&](char c) { return isLetter(c) || (c >= '0' && c <= '9'); }))
        return name;
    std::string quoted = "`";
    for (const char c : name)
        quoted.append(c == '`' ? 2 : 1, c);
    return quoted + '`';
}

bool hasBar(BarSet bars, int bar) {
    return (bars >> bar & 1) != 0;
}

} // namespace

BarSet barsBetween(int first, int last) {
    return (BarSet{2} << std::max(first, last)) - (BarSet{1} << std::min(first, last));
}

std::string textConstant(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        const size_t escape = std::string_view("\\\"\n\r\t").find(c);
        quoted += escape == text.npos ? std::string{c} : std::string{'\\', R"(\"nrt)"[escape]};
    }
    return quoted + '"';
}

BarConditions::BarConditions(const ColumnBins& bins, const std::string& column, const SampleTable& table)
    : m_bins(bins), m_present(static_cast<int>(bins.bars.size()) - (bins.hasMissing() ? 1 : 0)),
      m_name(nameInFilter(column)), m_isInfinityHidden(table.find("inf") != nullptr) {}

/// A column may have taken the name of infinity.
std::string BarConditions::constant(const std::string& text) const {
    return m_isInfinityHidden && text.ends_with("inf") ? text.substr(0, text.size() - 3) + "1e308 * 10"
                                                       : text;
}

std::string BarConditions::ofSpan(int first, int last) const {
    const ColumnBins::Bar& lowest = m_bins.bars[first];
    if (first == last && !lowest.value.empty())
        return m_name + " == " + constant(lowest.value);
    if (last + 1 == m_present)
        return first == 0 ? m_name + ".notna()"
                          : m_name + (lowest.isAbove ? " > " : " >= ") + constant(lowest.from);
    const ColumnBins::Bar& next = m_bins.bars[last + 1];
    const std::string below = m_name + (next.isAbove ? " <= " : " < ") + constant(next.from);
    return first == 0 ? below : constant(lowest.from) + (lowest.isAbove ? " < " : " <= ") + below;
}

std::string BarConditions::listing(BarSet listed, bool isNegated) const {
    std::vector<std::string> values;
    std::vector<std::string> names;
    for (int bar = 0; bar < m_present; ++bar) {
        if (!hasBar(listed, bar))
            continue;
        values.push_back(constant(m_bins.bars[bar].value));
        names.push_back(m_bins.bars[bar].className);
    }
    if (std::ranges::none_of(names, &std::string::empty))
        values = names;
    if (values.size() > 1)
        return fmt::format("{} {} [{}]", m_name, isNegated ? "not in" : "in", fmt::join(values, ", "));
    if (!isNegated && (values[0] == "True" || values[0] == "False"))
        return values[0] == "True" ? m_name : "not " + m_name;
    return m_name + (isNegated ? " != " : " == ") + values[0];
}

std::string BarConditions::ofValues(BarSet chosen, bool withMissing) const {
    const BarSet rest = barsBetween(0, m_present - 1) & ~chosen;
    const bool hasOthers = m_bins.bars[m_present - 1].kind == ColumnBins::Bar::Kind::Others;
    // The other values can be spelt only by what they are not, and most of the bars are more briefly so.
    const bool isNegated =
        hasOthers ? hasBar(chosen, m_present - 1) : std::popcount(chosen) > std::max(3, std::popcount(rest));
    if (isNegated && rest != 0)
        return listing(rest, true) +
               (m_bins.hasMissing() && !withMissing ? " and " + m_name + ".notna()" : "");
    return (isNegated ? m_name + ".notna()" : listing(chosen, false)) +
           (withMissing ? " or " + m_name + ".isna()" : "");
}

std::string BarConditions::conditionFor(BarSet chosen) const {
    const bool withMissing = m_bins.hasMissing() && hasBar(chosen, m_present);
    chosen &= (BarSet{1} << m_present) - 1;
    if (!m_bins.isRange && chosen != 0)
        return ofValues(chosen, withMissing);
    std::vector<std::string> terms;
    while (chosen != 0) {
        const int first = std::countr_zero(chosen);
        const int last = first + std::countr_one(chosen >> first) - 1;
        terms.push_back(ofSpan(first, last));
        chosen &= ~barsBetween(first, last);
    }
    if (withMissing)
        terms.push_back(m_name + ".isna()");
    return fmt::to_string(fmt::join(terms, " or "));
}

BarSet BarConditions::barsOf(const std::string& condition) const {
    const auto count = static_cast<int>(m_bins.bars.size());
    for (int first = 0; first < count; ++first) {
        for (int last = first; last < count; ++last) {
            if (conditionFor(barsBetween(first, last)) == condition)
                return barsBetween(first, last);
        }
    }
    // There are at most thirteen of these.
    for (BarSet bars = 1; !m_bins.isRange && bars < BarSet{1} << count; ++bars) {
        if (conditionFor(bars) == condition)
            return bars;
    }
    return 0;
}

} // namespace tg
