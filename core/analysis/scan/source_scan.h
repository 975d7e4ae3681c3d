#pragma once

#include "core/analysis/scan/overview.h"
#include "core/work/job.h"

namespace tg {

/// Whether reading all of it goes over a network, decodes pictures or has a stated cost, so that it waits to
/// be asked for.
bool isCostlyToRead(const Array& array);

using FindingsPtr = std::shared_ptr<const Findings>;

/// What is known so far about each of some arrays, which it calls rows. Any number of jobs may fill
/// it at once, and no row is read twice. Members without a Job never wait for one.
class SourceScan {
public:
    static constexpr int64_t histogramBins = 32;

    /// It takes over what `earlier` knows of the very same arrays.
    explicit SourceScan(std::vector<ArrayPtr> arrays, const SourceScan* earlier = nullptr);

    const std::vector<ArrayPtr>& arrays() const { return m_arrays; }
    /// Every row, in the natural order of the names.
    const std::vector<size_t>& byName() const { return m_byName; }
    std::optional<size_t> rowOf(const std::string& name) const;
    /// Those whose names begin with `prefix`.
    std::span<const size_t> rowsFrom(const std::string& prefix) const;

    void allowCostlyReads() { m_readsCostly = true; }
    bool mayRead(size_t row) const { return m_readsCostly || !m_isCostly[row]; }
    /// The first row that may not be read, and how many there are.
    std::pair<size_t, int64_t> withheld() const;

    /// Null until the row has been read.
    FindingsPtr known(size_t row) const;
    /// The rows that have gained findings since `cursor`, which begins at 0 and is moved on.
    std::vector<size_t> changesSince(size_t& cursor) const;

    /// Reads the row if need be. Null if it may not.
    FindingsPtr findingsOf(size_t row, Job& job, bool withHistogram = false);
    /// How many values `run` has yet to read, counting each once for each pass.
    int64_t valuesToRead(bool withHistograms) const;
    /// Fills in the statistics of every row, and only then the histograms, which take longer.
    void run(bool withHistograms, Job& job);

private:
    std::vector<ArrayPtr> m_arrays;
    std::vector<size_t> m_byName;
    std::vector<bool> m_isCostly;
    std::atomic<bool> m_readsCostly{false};

    mutable std::mutex m_mutex;
    std::condition_variable m_rowEnded;
    std::vector<FindingsPtr> m_findings;
    std::vector<bool> m_isBeingRead;
    std::vector<size_t> m_changes;
};

} // namespace tg
