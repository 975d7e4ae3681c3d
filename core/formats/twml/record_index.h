#pragma once

#include "core/formats/twml/tally.h"

#include <condition_variable>
#include <mutex>
#include <unordered_map>

namespace tg::twml {

struct RunExtent {
    int64_t offset = 0;
    int64_t length = 0;
    int64_t firstRecord = 0;
    int64_t arrays = 0;
};

/// Neighbouring runs in which a feature occurs: one chunk of its arrays.
struct RunSpan {
    int32_t firstRun = 0;
    int32_t lastRun = 0;
    int64_t recordsBefore = 0; ///< That have the feature.
    int64_t itemsBefore = 0;
};

struct IndexedFeature {
    FeatureTally tally;
    std::vector<RunSpan> spans;
};

/// What scanning has found. It holds nothing for each record, only for each run.
struct Contents {
    bool isComplete = false;
    std::vector<RunExtent> runs;
    /// Its `features` stay empty, in favour of the next two.
    RunTally total;
    std::deque<IndexedFeature> features; ///< In the order in which they first occur.
    std::unordered_map<FeatureKey, size_t, FeatureKeyHash> places;
    std::string className;
    /// Features that a batch's records share make this far more than its bytes suggest.
    int64_t mostArraysInRun = 0;
    CacheOwner cacheOwner;

    int64_t brokenBlocks = 0; ///< Where reading had to look for the next one.
    int64_t lostBytes = 0;
    /// Why the records end before the file does.
    std::optional<Fault> earlyEnd;

    const IndexedFeature* feature(FeatureKey key) const;
    size_t runOf(int64_t record) const;
};

/// Scans a file on demand. Whichever job needs more does the work, and the others wait for their part.
class RecordIndex {
public:
    explicit RecordIndex(RecordFile file) : m_file(std::move(file)) {}

    const RecordFile& file() const { return m_file; }

    /// Returns once so many records are known, or all.
    void reach(int64_t records, Job& job);
    /// The answer never changes again, so it needs no lock.
    const Contents& complete(Job& job);

    /// Gives `look` the contents as they are now. It must be quick.
    template <typename Look> auto peek(Look&& look) const {
        const std::scoped_lock lock(m_mutex);
        return look(std::as_const(m_contents));
    }

private:
    void scanSome(Job& job);
    void append(const Run& run, RunTally tally);
    void appendFeature(const FeatureTally& tally);
    void appendGap(const Gap& gap);
    void widenSpans();

    const RecordFile m_file;
    mutable std::mutex m_mutex;
    std::condition_variable m_grown;
    bool m_isScanning = false;
    Contents m_contents;
    RunStart m_next;
    int32_t m_runsInSpan = 1;
    int64_t m_spans = 0;
};

} // namespace tg::twml
