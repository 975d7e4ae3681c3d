#include "core/analysis/scan/source_scan.h"

#include "core/analysis/statistics/histogram.h"
#include "core/analysis/statistics/statistics.h"
#include "core/engine/region.h"
#include "core/text/text.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

bool isEnough(const FindingsPtr& findings, bool withHistogram) {
    return findings && !(withHistogram && findings->finiteFigures() && findings->histogram.empty());
}

/// One step further than `before`: the statistics, or else the histogram.
Findings deepened(const ArrayPtr& shared, const FindingsPtr& before, Job& job) {
    const Array& array = *shared;
    const Box box = wholeBox(array.shape);
    if (!before && array.dtype == DType::String && !array.problem())
        return {Statistics{.count = elementCount(array.shape)}};
    if (!before)
        return {sharedStatistics(shared, job)};
    const Statistics& figures = *before->statistics;
    const Bins bins = Bins::even(figures.min, figures.max, SourceScan::histogramBins, array.dtype);
    return {figures, computeHistogram(array, box, bins, job).counts};
}

} // namespace

bool isCostlyToRead(const Array& array) {
    return !array.readWarning.empty() || array.pictures() || isRemote(array);
}

SourceScan::SourceScan(std::vector<ArrayPtr> arrays, const SourceScan* earlier)
    : m_arrays(std::move(arrays)), m_byName(m_arrays.size()), m_isCostly(m_arrays.size()),
      m_findings(m_arrays.size()), m_isBeingRead(m_arrays.size()) {
    std::iota(m_byName.begin(), m_byName.end(), 0);
    std::ranges::stable_sort(m_byName, naturallyBefore,
                             [&](size_t row) -> std::string_view { return m_arrays[row]->name; });
    for (size_t row = 0; row < m_arrays.size(); ++row) {
        m_isCostly[row] = isCostlyToRead(*m_arrays[row]);
        const auto same = earlier ? earlier->rowOf(m_arrays[row]->name) : std::nullopt;
        if (!same || earlier->m_arrays[*same] != m_arrays[row])
            continue;
        m_isCostly[row] = !earlier->mayRead(*same);
        m_findings[row] = earlier->known(*same);
        if (m_findings[row])
            m_changes.push_back(row);
    }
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
    const auto first =
        m_readsCostly ? m_isCostly.end() : std::find(m_isCostly.begin(), m_isCostly.end(), true);
    return {first - m_isCostly.begin(), std::count(first, m_isCostly.end(), true)};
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
        auto outcome = capture([&] { return deepened(m_arrays[row], before, job); });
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
        const int passes = (findings ? 0 : 1) + (withHistograms && !isEnough(findings, true) ? 1 : 0);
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
        findingsOf(row, job, true);
}

} // namespace tg
