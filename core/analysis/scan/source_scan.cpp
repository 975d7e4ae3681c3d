#include "core/analysis/scan/source_scan.h"

#include "core/analysis/statistics/histogram.h"
#include "core/analysis/statistics/statistics.h"
#include "core/engine/cost/read_cost.h"
#include "core/text/text.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

bool isEnough(const FindingsPtr& findings, bool withHistogram) {
    return findings && !(withHistogram && findings->finiteFigures() && findings->histogram.empty());
}

bool isPassingFault(const FindingsPtr& findings) {
    return findings && !findings->statistics &&
           (findings->statistics.error().kind() == ErrorKind::Io ||
            findings->statistics.error().isInterruption());
}

} // namespace

SourceScan::SourceScan(std::vector<ArrayPtr> arrays, const SourceScan* earlier, SourcePtr source,
                       bool isOverNetwork)
    : m_arrays(std::move(arrays)), m_stack(source && source->steps() ? std::move(source)
                                           : !source && earlier      ? earlier->m_stack
                                                                     : nullptr),
      m_isOverNetwork(isOverNetwork || (earlier && earlier->m_isOverNetwork)), m_byName(m_arrays.size()),
      m_access(m_arrays.size()), m_findings(m_arrays.size()), m_isBeingRead(m_arrays.size()) {
    std::iota(m_byName.begin(), m_byName.end(), 0);
    std::ranges::stable_sort(m_byName, naturallyBefore,
                             [&](size_t row) -> std::string_view { return m_arrays[row]->name; });
    for (size_t row = 0; row < m_arrays.size(); ++row) {
        const auto same = earlier ? earlier->rowOf(m_arrays[row]->name) : std::nullopt;
        const bool isKept = same && earlier->m_arrays[*same] == m_arrays[row];
        if (isCostlyToRead(*m_arrays[row], m_isOverNetwork) && !(isKept && earlier->mayRead(*same)))
            m_access[row] = Access::Costly;
        if (const FindingsPtr findings = isKept ? earlier->known(*same) : nullptr;
            findings && !isPassingFault(findings)) {
            m_findings[row] = findings;
            m_changes.push_back(row);
        }
    }
}

void SourceScan::limitTo(int64_t bytes, const ArrayPtr& first, const SourceScan* earlier, Job& job) {
    const auto charge = [&](size_t row) {
        job.checkCancelled();
        const ArrayPtr& array = m_arrays[row];
        if (m_findings[row])
            return;
        const bool isStacked = isStackedIn(m_stack.get(), *array);
        // Each step that arrives makes the arrays of a stack anew.
        const auto same = earlier ? earlier->rowOf(array->name) : std::nullopt;
        const bool isOld = same && (isStacked || earlier->m_arrays[*same] == array);
        if (isOld && !isStacked && earlier->mayRead(*same))
            return;
        // The row's own read will report what is wrong.
        const Result<int64_t> priced = attempt([&] { return bytesForStatistics(m_stack.get(), array, job); });
        const int64_t cost = priced ? *priced : 0;
        const bool isCostly = m_access[row] == Access::Costly;
        if (cost == 0 && !array->pictures()) {
            m_access[row] = Access::Free;
            // The picture may have been what read it.
            bytes -=
                isCostly || isStacked || !hasWholeStatistics(array) ? 0 : std::min(bytes, readCost(*array));
        } else if (!isCostly && cost <= bytes && !(isOld && !earlier->mayRead(*same))) {
            bytes -= cost;
        } else {
            m_access[row] = isCostly ? Access::Costly : Access::OverLimit;
            if (isStacked)
                m_stackedBytes[row] = cost;
        }
    };
    const size_t firstRow = first ? rowOf(first->name).value_or(SIZE_MAX) : SIZE_MAX;
    if (firstRow != SIZE_MAX)
        charge(firstRow);
    for (size_t row = 0; row < m_arrays.size(); ++row) {
        if (row != firstRow)
            charge(row);
    }
}

void SourceScan::allowLocalReads() {
    Access expected = Access::Free;
    m_allowed.compare_exchange_strong(expected, Access::OverLimit);
}

bool SourceScan::adoptKnown(size_t row) {
    if (mayRead(row) || !hasWholeStatistics(m_arrays[row]))
        return false;
    m_access[row] = Access::Free;
    return true;
}

int64_t SourceScan::withheldBytes() const {
    int64_t bytes = 0;
    for (size_t row = 0; row < m_arrays.size(); ++row) {
        if (mayRead(row) || m_arrays[row]->pictures())
            continue;
        const auto stacked = m_stackedBytes.find(row);
        bytes += std::min(stacked != m_stackedBytes.end() ? stacked->second : readCost(*m_arrays[row]),
                          INT64_MAX - bytes);
    }
    return bytes;
}

bool SourceScan::hasPassingFaults() const {
    const std::scoped_lock lock(m_mutex);
    return std::ranges::any_of(m_findings, isPassingFault);
}

bool SourceScan::getsHistogram(size_t row) const {
    const Array& array = *m_arrays[row];
    // Its statistics may have come from a pass that the user asked for, which is no leave for a second.
    const bool isCostly = isCostlyToRead(array, m_isOverNetwork) || readCost(array) > unaskedBytes(false);
    return !isStackedIn(m_stack.get(), array) && (!isCostly || m_allowed == Access::Costly);
}

Findings SourceScan::deepened(size_t row, const FindingsPtr& before, Job& job) const {
    const ArrayPtr& array = m_arrays[row];
    if (!before)
        return {statisticsIn(m_stack.get(), array, Keep::Statistics, job)};
    const Statistics& figures = *before->statistics;
    const Bins bins = Bins::even(figures.min, figures.max, histogramBins, array->dtype);
    return {figures, computeHistogram(*array, wholeBox(array->shape), bins, job).counts};
}

std::optional<size_t> SourceScan::rowOf(const std::string& name) const {
    const auto nameOf = [&](size_t row) -> std::string_view { return m_arrays[row]->name; };
    const auto row = std::ranges::lower_bound(m_byName, std::string_view(name), naturallyBefore, nameOf);
    return row != m_byName.end() && nameOf(*row) == name ? std::optional(*row) : std::nullopt;
}

std::span<const size_t> SourceScan::rowsFrom(const std::string& prefix) const {
    const auto firstFrom = [&](std::string_view name) {
        return std::ranges::lower_bound(m_byName, name, naturallyBefore,
                                        [&](size_t row) -> std::string_view { return m_arrays[row]->name; });
    };
    return {firstFrom(prefix), firstFrom(prefix + '\xff')};
}

std::pair<size_t, int64_t> SourceScan::withheld() const {
    std::pair<size_t, int64_t> found{m_arrays.size(), 0};
    for (size_t row = 0; row < m_arrays.size(); ++row) {
        if (!mayRead(row) && found.second++ == 0)
            found.first = row;
    }
    return found;
}

FindingsPtr SourceScan::known(size_t row) const {
    const std::scoped_lock lock(m_mutex);
    return m_findings[row];
}

std::vector<size_t> SourceScan::changesSince(size_t& cursor) const {
    const std::scoped_lock lock(m_mutex);
    const auto first = static_cast<ptrdiff_t>(std::exchange(cursor, m_changes.size()));
    return {m_changes.begin() + first, m_changes.end()};
}

FindingsPtr SourceScan::findingsOf(size_t row, Job& job, bool withHistogram) {
    job.checkCancelled();
    if (!mayRead(row))
        return nullptr;
    std::unique_lock lock(m_mutex);
    while (true) {
        job.wait(m_rowEnded, lock,
                 [&] { return isEnough(m_findings[row], withHistogram) || !m_isBeingRead[row]; });
        FindingsPtr before = m_findings[row];
        if (isEnough(before, withHistogram))
            return before;
        m_isBeingRead[row] = true;
        lock.unlock();
        auto outcome = capture([&] { return deepened(row, before, job); });
        lock.lock();
        m_isBeingRead[row] = false;
        m_rowEnded.notify_all();
        // Neither of these says anything about the array.
        if (!outcome)
            job.checkCancelled();
        if (!outcome && outcome.error().kind() == ErrorKind::Changed)
            throw outcome.error();
        m_findings[row] =
            std::make_shared<Findings>(outcome ? std::move(*outcome) : Findings{outcome.error()});
        m_changes.push_back(row);
    }
}

int64_t SourceScan::valuesToRead(bool withHistograms) const {
    int64_t values = 0;
    for (size_t row = 0; row < m_arrays.size(); ++row) {
        const FindingsPtr findings = known(row);
        const int passes =
            (findings ? 0 : 1) + (withHistograms && getsHistogram(row) && !isEnough(findings, true) ? 1 : 0);
        for (int pass = 0; pass < passes && mayRead(row) && !m_arrays[row]->problem(); ++pass)
            values += std::min(elementCount(m_arrays[row]->shape), INT64_MAX - values);
    }
    return values;
}

void SourceScan::run(bool withHistograms, Job& job) {
    job.expect(valuesToRead(withHistograms));
    for (size_t row = 0; row < m_arrays.size(); ++row)
        findingsOf(row, job);
    for (size_t row = 0; withHistograms && row < m_arrays.size(); ++row)
        findingsOf(row, job, getsHistogram(row));
}

} // namespace tg
