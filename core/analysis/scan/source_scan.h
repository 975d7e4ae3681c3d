#pragma once

#include "core/analysis/scan/overview.h"
#include "core/analysis/scan/whole_array.h"
#include "core/work/job.h"

namespace tg {

using FindingsPtr = std::shared_ptr<const Findings>;

/// What is known so far about each of some arrays, which it calls rows. Any number of jobs may fill
/// it at once, and no row is read twice. Members without a Job never wait for one.
class SourceScan {
public:
    static constexpr int64_t histogramBins = 32;

    /// It takes over what `earlier` knows of the very same arrays. Without a `source`, it takes that of
    /// `earlier`. Rows that are costly to read wait to be allowed.
    explicit SourceScan(std::vector<ArrayPtr> arrays, const SourceScan* earlier = nullptr,
                        SourcePtr source = nullptr, bool isOverNetwork = false);

    /// Has the rows wait too that do not fit in `bytes`, of which `first` gets its share before the others.
    /// What `earlier` left waiting still does, so that the allowance goes to what is new. It comes before any
    /// other thread has the scan.
    void limitTo(int64_t bytes, const ArrayPtr& first, const SourceScan* earlier, Job& job);

    const std::vector<ArrayPtr>& arrays() const { return m_arrays; }
    /// Every row, in the natural order of the names.
    const std::vector<size_t>& byName() const { return m_byName; }
    std::optional<size_t> rowOf(const std::string& name) const;
    /// Those whose names begin with `prefix`.
    std::span<const size_t> rowsFrom(const std::string& prefix) const;

    void allowCostlyReads() { m_allowed = Access::Costly; }
    /// Lifts the limit, for a user who has asked about every value.
    void allowLocalReads();
    /// Allows the row if its statistics have become known elsewhere, and says whether it did.
    bool adoptKnown(size_t row);
    bool mayRead(size_t row) const { return m_access[row] <= m_allowed; }
    /// What reading the rows that wait would take.
    int64_t withheldBytes() const;
    /// Whether a row failed for a reason that may have passed, such as a lost connection.
    bool hasPassingFaults() const;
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
    /// Fills in the statistics of every row, and only then the histograms, which take longer. A
    /// stacked array gets none, as that would read all its steps again whenever one is added.
    void run(bool withHistograms, Job& job);

private:
    /// What it takes for a row to be read.
    enum class Access : uint8_t { Free, OverLimit, Costly };

    bool getsHistogram(size_t row) const;
    /// One step further than `before`: the statistics, or else the histogram.
    Findings deepened(size_t row, const FindingsPtr& before, Job& job) const;

    std::vector<ArrayPtr> m_arrays;
    SourcePtr m_stack; ///< Null unless the source has steps.
    bool m_isOverNetwork;
    std::vector<size_t> m_byName;
    std::vector<std::atomic<Access>> m_access;
    std::atomic<Access> m_allowed{Access::Free};
    /// For the stacked rows that wait. Those of others follow from their arrays.
    std::map<size_t, int64_t> m_stackedBytes;

    mutable std::mutex m_mutex;
    std::condition_variable m_rowEnded;
    std::vector<FindingsPtr> m_findings;
    std::vector<bool> m_isBeingRead;
    std::vector<size_t> m_changes;
};

} // namespace tg
