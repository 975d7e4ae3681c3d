#include "core/analysis/scan/scan_search.h"

#include <algorithm>

namespace tg {
namespace {

Extremes scopeOf(const ScanList& scans, const Query& query, Job& job) {
    Extremes scope;
    for (const auto& scan : scans.scans()) {
        for (size_t row = 0; query.seeksExtreme() && row < scan->arrays().size(); ++row) {
            if (const FindingsPtr findings = scan->findingsOf(row, job); findings && findings->figures())
                scope.widen(*findings->statistics);
        }
    }
    return scope;
}

/// A fault of one array spoils only that array; anything else ends the search.
template <typename Work> auto attemptArray(Job& job, const Work& work) {
    auto outcome = capture(work);
    job.checkCancelled();
    if (!outcome && outcome.error().kind() == ErrorKind::Changed)
        throw outcome.error();
    return outcome;
}

std::optional<Match> matchBeside(const Array& array, const Condition& condition, const Stop* from,
                                 Direction direction, Job& job) {
    const Box box = wholeBox(array.shape);
    const int64_t count = elementCount(array.shape);
    if (direction == Direction::Backward)
        return matchBefore(array, box, condition, from ? std::min(from->match.position, count) : count, job);
    const std::vector<Match> matches =
        matchesFrom(array, box, condition, from ? from->match.position + 1 : 0, 1, job);
    return matches.empty() ? std::nullopt : std::optional(matches.front());
}

} // namespace

ScanList::ScanList(std::vector<std::shared_ptr<SourceScan>> scans) : m_scans(std::move(scans)) {
    for (const auto& scan : m_scans)
        m_firstRows.push_back(m_firstRows.back() + scan->arrays().size());
}

std::pair<size_t, size_t> ScanList::placeOf(size_t row) const {
    const auto first = std::ranges::upper_bound(m_firstRows, row) - 1;
    return {first - m_firstRows.begin(), row - *first};
}

const ArrayPtr& ScanList::array(size_t row) const {
    const auto [scan, own] = placeOf(row);
    return m_scans[scan]->arrays()[own];
}

std::optional<int64_t> MatchCounts::numberOf(const Stop& stop) const {
    if (stop.number == 0 || std::abs(stop.number) > before[stop.row + 1] - before[stop.row])
        return std::nullopt;
    return stop.number + (stop.number > 0 ? before[stop.row] : before[stop.row + 1] + 1);
}

MatchCounts countMatches(const ScanList& scans, const Query& query, Job& job, const MatchCounts& earlier) {
    int64_t values = 0;
    for (const auto& scan : scans.scans())
        values += std::min(scan->valuesToRead(false), INT64_MAX - values);
    job.expect(values);
    for (const auto& scan : scans.scans())
        scan->run(false, job);
    const Extremes scope = scopeOf(scans, query, job);
    MatchCounts counts;
    for (size_t row = 0; row < scans.rowCount(); ++row) {
        const auto [scan, own] = scans.placeOf(row);
        const Array& array = *scans.array(row);
        const FindingsPtr findings = scans.scans()[scan]->known(own);
        const auto count = attemptArray(job, [&]() -> int64_t {
            if (!findings)
                return 0;
            if (!findings->statistics)
                throw findings->statistics.error();
            const Condition condition = query.conditionFor(array.dtype, scope);
            if (const std::optional<int64_t> known = condition.countFrom(*findings->statistics))
                return *known;
            const auto last = earlier.ofArrays.find(&array);
            const int64_t total = last != earlier.ofArrays.end() && !last->second.first.expired()
                                      ? last->second.second
                                      : findMatches(array, wholeBox(array.shape), condition, 0, job).total;
            if (!query.seeksExtreme())
                counts.ofArrays[&array] = {scans.array(row), total};
            return total;
        });
        counts.before.push_back(checkedAdd(counts.total(), count ? *count : 0));
        counts.arraysWithMatches += count && *count > 0 ? 1 : 0;
        if (!count && counts.unreadable++ == 0)
            counts.firstFailure = {row, count.error()};
    }
    return counts;
}

std::optional<Stop> nextStop(const ScanList& scans, const Query& query,
                             const std::variant<size_t, Stop>& from, Direction direction, Job& job) {
    const Extremes scope = scopeOf(scans, query, job);
    const size_t rows = scans.rowCount();
    const Stop* last = std::get_if<Stop>(&from);
    const size_t firstRow = last ? last->row : std::get<size_t>(from);
    const int64_t step = direction == Direction::Forward ? 1 : -1;
    // From a match, the walk may come round to the rest of its own array.
    const size_t turns = rows + (last ? 1 : 0);
    for (size_t turn = 0; turn < turns; ++turn, last = nullptr) {
        const size_t row = (firstRow + (step > 0 ? turn : rows - turn)) % rows;
        const auto [number, own] = scans.placeOf(row);
        const SourceScan& scan = *scans.scans()[number];
        const Array& array = *scan.arrays()[own];
        const Condition condition = query.conditionFor(array.dtype, scope);
        const FindingsPtr findings = scan.known(own);
        const Statistics* figures = findings ? findings->figures() : nullptr;
        const int64_t count = figures ? condition.countFrom(*figures).value_or(INT64_MAX) : INT64_MAX;
        const bool isSpent =
            last && last->number != 0 && (last->number == -step || last->number * step == count);
        if (!scan.mayRead(own) || (findings && !figures) || count == 0 || isSpent)
            continue;
        const auto match =
            attemptArray(job, [&] { return matchBeside(array, condition, last, direction, job); });
        if (match && *match)
            return Stop{row, **match, !last ? step : last->number != 0 ? last->number + step : 0};
    }
    return std::nullopt;
}

} // namespace tg
