#include "ui/state/badges.h"

#include "core/analysis/scan/source_scan.h"
#include "core/source/records.h"

#include "core/render/masking.h"
#include <algorithm>
#include <array>
#include <ranges>

namespace tg::ui {

const Badges::State& Badges::stateOf(const Location& location) const {
    static const State none;
    const auto found = m_sources.find(location);
    return found != m_sources.end() ? found->second : none;
}

bool Badges::isSourceScanned(const Location& location) const {
    const State& state = stateOf(location);
    return state.scan && !state.isCutShort && state.badgedCount == state.isBadged.size();
}

bool Badges::isAllClean(const Location& location) const {
    return isSourceScanned(location) && !stateOf(location).hasFaults;
}

bool Badges::isGroupScanned(const Location& location, const std::string& name) const {
    const State& state = stateOf(location);
    if (!state.scan || state.isCutShort)
        return false;
    // A record's group also holds values that were scanned under another name, across the records.
    if (state.hasFaultsAcrossRecords && (name == recordsGroup || RecordName::parse(name)))
        return false;
    const std::array below{state.scan->rowsFrom(name + '/'), state.scan->rowsFrom(name + '.')};
    if (below[0].empty() && below[1].empty())
        return isAllClean(location);
    return isSourceScanned(location) ||
           std::ranges::all_of(std::views::join(below), [&](size_t row) { return state.isBadged[row]; });
}

bool Badges::isArrayScanned(const Location& location, const std::string& name) const {
    const State& state = stateOf(location);
    const std::optional<size_t> row = state.scan ? state.scan->rowOf(name) : std::nullopt;
    return row ? state.isBadged[*row] : isAllClean(location);
}

void Badges::follow(const Location& location, const std::shared_ptr<const SourceScan>& scan,
                    bool isCutShort) {
    m_sources[location] = {scan, isCutShort, std::vector<bool>(scan->arrays().size())};
    Q_EMIT changed(location);
}

void Badges::add(const Location& location, const std::vector<size_t>& rows) {
    State& state = m_sources.at(location);
    for (const size_t row : rows) {
        state.badgedCount += state.isBadged[row] ? 0 : 1;
        state.isBadged[row] = true;
        const FindingsPtr findings = state.scan->known(row);
        const Statistics* figures = findings->figures();
        const Badge badge{figures && figures->nan > 0 && !masksWithNan(*state.scan->arrays()[row]),
                          figures && figures->inf > 0, findings->isConstant(), !figures};
        if (badge != Badge{})
            state.badges[state.scan->arrays()[row]->name] = badge;
        const bool isFault = badge.hasNan || badge.hasInf || badge.isUnread;
        const std::vector<Axis>& axes = state.scan->arrays()[row]->axes;
        state.hasFaults |= isFault;
        state.hasFaultsAcrossRecords |= isFault && !axes.empty() && axes[0].isOfRecords;
    }
    Q_EMIT changed(location);
}

void Badges::clear(const Location& location) {
    if (m_sources.erase(location) > 0)
        Q_EMIT changed(location);
}

} // namespace tg::ui
