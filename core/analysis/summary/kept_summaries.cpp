#include "core/analysis/summary/value_summary.h"

#include "core/analysis/derive/stored_values.h"
#include "core/engine/chunked_reader.h"
#include "core/engine/cost/read_cost.h"
#include "core/engine/region.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/job.h"

#include <QScopeGuard>

#include <algorithm>
#include <deque>
#include <list>

namespace tg {
namespace {

using WeakArray = std::weak_ptr<const Array>;

struct BoxOfArray {
    WeakArray array;
    Box box;

    bool isOf(const ArrayPtr& other) const { return array.lock() == other; }
    bool is(const ArrayPtr& other, const Box& otherBox) const { return box == otherBox && isOf(other); }
};

struct WholeResult {
    WeakArray array;
    Statistics statistics;
    bool areChunksVerified = false;
};

class KeptResults {
public:
    static KeptResults& instance() {
        static KeptResults kept;
        return kept;
    }

    /// Runs `work` once no other job is at work on the same box.
    template <typename Work> auto inTurn(const ArrayPtr& array, const Box& box, Job& job, const Work& work) {
        std::unique_lock lock(m_mutex);
        job.wait(m_passEnded, lock, [&] {
            return std::ranges::none_of(m_running,
                                        [&](const BoxOfArray& each) { return each.is(array, box); });
        });
        const auto mine = m_running.insert(m_running.end(), BoxOfArray{array, box});
        lock.unlock();
        const auto leave = qScopeGuard([&] {
            lock.lock();
            m_running.erase(mine);
            m_passEnded.notify_all();
        });
        return work();
    }

    void keep(const ArrayPtr& array, const Box& box, const SummaryPtr& summary) {
        // The plane on show, those that are read ahead of it, and the whole array.
        constexpr size_t mostSummaries = 8;
        if (box == wholeBox(array->shape))
            keep(array, summary->statistics);
        const std::scoped_lock lock(m_mutex);
        std::erase_if(m_summaries, [&](const auto& each) {
            return each.first.array.expired() || each.first.is(array, box);
        });
        m_summaries.emplace_front(BoxOfArray{array, box}, summary);
        m_summaries.resize(std::min(m_summaries.size(), mostSummaries));
    }

    void keep(const ArrayPtr& array, const Statistics& statistics) {
        constexpr size_t mostStatistics = 16'384;
        const std::scoped_lock lock(m_mutex);
        // A weak pointer holds on to the memory of its array.
        if (m_statistics.size() >= m_sizeToSweepAt) {
            std::erase_if(m_statistics, [](const auto& each) { return each.second.array.expired(); });
            std::erase_if(m_oldestFirst, [&](const Array* each) { return !m_statistics.contains(each); });
            m_sizeToSweepAt = 2 * m_statistics.size();
        }
        if (m_statistics.insert_or_assign(array.get(), WholeResult{array, statistics}).second)
            m_oldestFirst.push_back(array.get());
        if (m_oldestFirst.size() > mostStatistics) {
            m_statistics.erase(m_oldestFirst.front());
            m_oldestFirst.pop_front();
        }
    }

    /// The newest first.
    std::vector<std::pair<Box, SummaryPtr>> summariesOf(const ArrayPtr& array) const {
        const std::scoped_lock lock(m_mutex);
        std::vector<std::pair<Box, SummaryPtr>> found;
        for (const auto& [subject, summary] : m_summaries) {
            if (subject.isOf(array))
                found.emplace_back(subject.box, summary);
        }
        return found;
    }

    std::optional<Statistics> statisticsOf(const ArrayPtr& array) const {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_statistics.find(array.get());
        // Another array may have come to lie at the same address.
        return found != m_statistics.end() && !found->second.array.expired()
                   ? std::optional(found->second.statistics)
                   : std::nullopt;
    }

    /// After `job` has been through all the chunks. Only a job in the background compares their checksums.
    void noteVerified(const ArrayPtr& array, const Job& job) {
        const std::scoped_lock lock(m_mutex);
        if (const auto found = m_statistics.find(array.get()); found != m_statistics.end())
            found->second.areChunksVerified |= job.priority() == Priority::Background;
    }

    bool areChunksVerified(const ArrayPtr& array) const {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_statistics.find(array.get());
        return found != m_statistics.end() && !found->second.array.expired() &&
               found->second.areChunksVerified;
    }

private:
    mutable std::mutex m_mutex;
    std::condition_variable m_passEnded;
    std::list<BoxOfArray> m_running;
    std::deque<std::pair<BoxOfArray, SummaryPtr>> m_summaries;
    std::map<const Array*, WholeResult> m_statistics;
    std::deque<const Array*> m_oldestFirst;
    size_t m_sizeToSweepAt = 0;
};

SummaryPtr keptSummary(const ArrayPtr& array, const Box& box) {
    for (const auto& [kept, summary] : KeptResults::instance().summariesOf(array)) {
        if (kept == box)
            return summary;
    }
    return nullptr;
}

/// The boxes that make up the array together with `part`, if reading those costs less than reading all.
std::optional<std::vector<Box>> restBeside(const Array& array, const Box& part) {
    std::vector<Box> rest;
    Box box = wholeBox(array.shape);
    for (size_t axis = 0; axis < part.size(); ++axis) {
        const Range& range = part[axis];
        if (range.count == 0 || (range.step != 1 && range.count > 1))
            return std::nullopt;
        const int64_t end = range.start + range.count;
        for (const Range& side : {Range::all(range.start), Range{end, 1, array.shape[axis] - end}}) {
            if (side.count > 0)
                rest.emplace_back(box)[axis] = side;
        }
        box[axis] = range;
    }
    // Each read of a compressed stream goes on to its checksum.
    const auto* strided = std::get_if<Strided>(&array.layout);
    if (rest.size() > 1 && strided && strided->source->hints().sequential)
        return std::nullopt;
    int64_t saved = readCost(array);
    for (const Box& each : rest)
        saved = std::max<int64_t>(0, saved - readCost(array, each));
    return saved > 0 ? std::optional(rest) : std::nullopt;
}

/// Chunks have their checksums compared as a pass announces and describes them: a sharded tensor's when it is
/// prefetched, a joined array's part by part, and a computed array's at its last chunk.
void verifyChunks(const Array& array, Job& job) {
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    const int64_t count = elementCount(array.shape);
    // To describe a chunk may be the very read that the array warns of.
    if (!chunked || count == 0 || !array.readWarning.empty())
        return;
    if (chunked->prefetch)
        chunked->prefetch(wholeBox(array.shape), job);
    const auto verifyAt = [&](const Index& index) {
        const Chunk chunk = describeChunk(*chunked, boxAt(index), job);
        const auto* nested = std::get_if<ArrayPtr>(&chunk);
        if (nested)
            verifyChunks(**nested, job);
        return nested != nullptr;
    };
    Index index = unravel(count - 1, array.shape);
    const bool isOfArrays = verifyAt(index) || array.gapAt;
    // Records are checked as they are decoded, which describing them may do.
    if (!isOfArrays || index.empty() || runsOverRecords(array) ||
        elementCount(gridShape(chunked->grid)) != chunked->grid[0].parts())
        return;
    for (int64_t part = 0; part + 1 < chunked->grid[0].parts(); ++part) {
        index[0] = chunked->grid[0].begin(part);
        verifyAt(index);
    }
}

/// A picture does not wait for checksums, and neither does the read of a part.
void verifyWhole(const ArrayPtr& array, Job& job) {
    verifyAfterReading(*array, wholeBox(array->shape), job);
    if (KeptResults::instance().areChunksVerified(array))
        return;
    within(array->place(), [&] { verifyChunks(*array, job); });
    KeptResults::instance().noteVerified(array, job);
}

SummaryPtr summarise(const ArrayPtr& array, const Box& box, Job& job) {
    job.expect(elementCount(shapeOf(box)));
    Summariser summariser(*array, box);
    std::vector<Box> unread{box};
    for (const auto& [part, summary] : KeptResults::instance().summariesOf(array)) {
        if (const auto rest = box == wholeBox(array->shape) ? restBeside(*array, part) : std::nullopt) {
            summariser.add(*summary);
            job.advance(elementCount(shapeOf(part)));
            unread = *rest;
            break;
        }
    }
    for (const Box& part : unread)
        forEachStoredBlock(*array, part, job,
                           [&](const Block& block, int64_t times) { summariser.add(block, times); });
    SummaryPtr summary = summariser.finish();
    keepSummary(array, box, summary);
    if (unread.size() == 1 && unread.front() == wholeBox(array->shape))
        KeptResults::instance().noteVerified(array, job);
    return summary;
}

} // namespace

void keepSummary(const ArrayPtr& array, const Box& box, const SummaryPtr& summary) {
    KeptResults::instance().keep(array, box, summary);
}

bool hasSummary(const ArrayPtr& array, const Box& box) {
    return keptSummary(array, box) != nullptr;
}

SummaryPtr summaryOf(const ArrayPtr& array, const Box& box, Job& job) {
    SummaryPtr summary = KeptResults::instance().inTurn(array, box, job, [&] {
        const SummaryPtr kept = keptSummary(array, box);
        return kept ? kept : summarise(array, box, job);
    });
    if (box == wholeBox(array->shape))
        verifyWhole(array, job);
    else
        verifyAfterReading(*array, box, job);
    return summary;
}

bool hasWholeStatistics(const ArrayPtr& array) {
    return KeptResults::instance().statisticsOf(array).has_value();
}

Statistics wholeStatistics(const ArrayPtr& array, Keep keep, Job& job) {
    KeptResults& kept = KeptResults::instance();
    const Box box = wholeBox(array->shape);
    const int64_t count = elementCount(array->shape);
    return kept.inTurn(array, box, job, [&] {
        std::optional<Statistics> statistics = kept.statisticsOf(array);
        if (statistics)
            job.advance(count);
        else if (keep == Keep::Summary && !array->items() && array->dtype != DType::String)
            statistics = summarise(array, box, job)->statistics;
        if (statistics) {
            verifyWhole(array, job);
            return *statistics;
        }
        const Statistics computed = computeStatistics(*array, box, job);
        // A scan's many small arrays would push out those that are slow to read again.
        if (count >= 64 * KiB || keep == Keep::Summary || isRemote(*array)) {
            kept.keep(array, computed);
            kept.noteVerified(array, job);
        }
        return computed;
    });
}

} // namespace tg
