#include "core/analysis/timeline/step_records.h"

#include "core/analysis/diff/exact_values.h"
#include "core/analysis/timeline/step_walk.h"
#include "core/engine/slicer.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace tg {

/// What has been read of one step, by tensor.
struct StepRecord {
    struct Known {
        std::shared_ptr<const Result<StepFigures>> figures;
        uint64_t comparedWith = 0; ///< The serial of the step that its distance is from.
    };

    std::weak_ptr<const Source> source;
    const uint64_t serial = newSerial();

    std::mutex mutex;
    std::unordered_map<std::string, Known> known;
    /// The tensors that some job is reading, in a run of steps that ends with this one.
    std::set<std::string> claimed;
    std::condition_variable claimEnded;
};

namespace {

/// A tile walks through so many steps at most. That bounds the files in use, and brings the early steps of
/// every tensor before the late ones.
constexpr int64_t stepsAtOnce = 64;

/// A file that has changed, or that the machine could not read, may do better next time.
bool isWorthRetrying(const Result<StepFigures>& figures) {
    return !figures &&
           (figures.error().kind() == ErrorKind::Io || figures.error().kind() == ErrorKind::Changed);
}

bool areSubtractable(const Array& a, const Array& b) {
    return a.shape == b.shape && commonKindOf(a.dtype, b.dtype) < CommonKind::Strings;
}

/// For a number that the step's source does not list as an array, such as a Python float.
ArrayPtr numberAt(const Array& stacked, int64_t step, Job& job) {
    Array stored = stacked;
    stored.validity = nullptr;
    Box box = wholeBox(stacked.shape);
    box[0] = Range::only(step);
    Block values = readBox(stored, box, job);
    values.shape.erase(values.shape.begin());
    return arrayOf(stacked.name, values);
}

} // namespace

/// Some tensors in one run of steps, which no other job reads while this has them.
class StepRecords::Batch {
public:
    Batch(const StepRecords& records, std::span<const ArrayPtr> arrays, const Range& range, StepRecord& last)
        : m_records(records), m_arrays(arrays), m_range(range), m_last(last) {}
    ~Batch() { release(); }
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;

    /// False if another job has the tensor, unless it `waits` for that.
    bool add(size_t row, bool waits, Job& job) {
        const Array& stacked = *m_arrays[row];
        std::unique_lock lock(m_last.mutex);
        if (waits)
            job.wait(m_last.claimEnded, lock, [&] { return !m_last.claimed.contains(stacked.name); });
        m_rows.reserve(m_rows.size() + 1);
        if (!m_last.claimed.insert(stacked.name).second)
            return false;
        m_rows.push_back(row);
        lock.unlock();
        for (int64_t step = m_range.start;
             const StepEntry& entry : m_records.entriesOf(stacked, m_range, job)) {
            const int64_t values = entry.array ? elementCount(entry.array->shape) : 0;
            if (entry.isDue) {
                m_tasks.push_back({entry.array, entry.previous});
                m_places.emplace_back(row, step);
                m_values += std::min(values, mostValues);
            } else {
                job.advance(values);
            }
            ++step;
        }
        return true;
    }

    /// Enough to keep the workers busy, and little enough that its results show soon.
    bool isFull() const { return m_values >= mostValues || m_tasks.size() + m_rows.size() >= 4096; }

    void run(Job& job, const Listener& listener) {
        measureSteps(m_tasks, job, [&](size_t task, const Result<StepFigures>& figures) {
            const auto [row, step] = m_places[task];
            StepRecord& record = *m_records.m_records[step];
            const uint64_t before = figures && figures->distance ? m_records.m_records[step - 1]->serial : 0;
            const std::scoped_lock lock(record.mutex);
            record.known[m_arrays[row]->name] = {std::make_shared<Result<StepFigures>>(figures), before};
        });
        for (const size_t row : listener ? m_rows : std::vector<size_t>())
            listener(row, m_range);
        release();
        m_tasks.clear();
        m_places.clear();
        m_values = 0;
    }

private:
    static constexpr int64_t mostValues = 64 * MiB;

    void release() {
        const std::scoped_lock lock(m_last.mutex);
        for (const size_t row : m_rows)
            m_last.claimed.erase(m_arrays[row]->name);
        m_rows.clear();
        m_last.claimEnded.notify_all();
    }

    const StepRecords& m_records;
    std::span<const ArrayPtr> m_arrays;
    Range m_range;
    StepRecord& m_last;
    std::vector<size_t> m_rows;
    std::vector<StepTask> m_tasks;
    std::vector<std::pair<size_t, int64_t>> m_places; ///< The row and step of each task.
    int64_t m_values = 0;
};

StepRecords::StepRecords(const Source& stack) : m_steps(stack.steps()) {
    if (!m_steps)
        fail(ErrorKind::Usage, "it is not a stack of steps");
    static std::mutex mutex;
    static std::unordered_map<const Source*, std::shared_ptr<StepRecord>> bySource;
    const std::scoped_lock lock(mutex);
    std::erase_if(bySource, [](const auto& one) { return one.second->source.expired(); });
    for (const Step& step : *m_steps) {
        if (step.source && !bySource.contains(step.source.get())) {
            const auto record = std::make_shared<StepRecord>();
            record->source = step.source;
            bySource[step.source.get()] = record;
        }
        m_records.push_back(step.source ? bySource[step.source.get()] : nullptr);
    }
}

StepEntry StepRecords::entryAt(const Array& stacked, int64_t step, const StepEntry& before, Job& job) const {
    const Step& file = steps()[step];
    if (!file.source)
        return {.gap = file.problem.value_or(Error(ErrorKind::Io, "it does not open")), .isUnreadable = true};
    StepEntry entry;
    if (const std::optional<std::string> reason = stacked.gapAt ? stacked.gapAt(step) : std::nullopt)
        entry.gap.emplace(ErrorKind::Unsupported, *reason);
    const Result<ArrayPtr> own = attempt([&] {
        ArrayPtr array = file.source->find(stacked.name, job);
        if (const Error* problem = array ? array->problem() : nullptr)
            throw problem->within(array->place());
        if (array && stacked.problem())
            throw stacked.problem()->within(stacked.place());
        if (!array && !entry.gap && !stacked.problem())
            return numberAt(stacked, step, job);
        // What seems to be lacking may lie in the part of the step that is damaged.
        if (const auto problems = array ? std::vector<Error>() : file.source->problems(job);
            !problems.empty())
            throw problems.front();
        return array;
    });
    if (!own)
        return {.gap = own.error(), .isUnreadable = true};
    if (!*own || (*own)->table() || (*own)->items() || (*own)->dtype == DType::String)
        return {.gap = entry.gap.value_or(Error(ErrorKind::Unsupported, "the step lacks this array"))};
    entry.array = *own;

    const bool isBeforeSound = !before.figures || *before.figures || isWorthRetrying(*before.figures);
    if (!entry.gap && !before.gap && before.array && isBeforeSound &&
        areSubtractable(*entry.array, *before.array))
        entry.previous = before.array;
    StepRecord& record = *m_records[step];
    const std::scoped_lock lock(record.mutex);
    if (const auto known = record.known.find(stacked.name); known != record.known.end()) {
        entry.figures = known->second.figures;
        entry.isCompared = entry.previous && known->second.comparedWith == m_records[step - 1]->serial;
    }
    entry.isDue = !entry.figures || isWorthRetrying(*entry.figures) ||
                  (*entry.figures && entry.previous && !entry.isCompared);
    return entry;
}

std::vector<StepEntry> StepRecords::entriesOf(const Array& stacked, const Range& range, Job& job) const {
    job.checkCancelled();
    const StepEntry first = range.start > 0 ? entryAt(stacked, range.start - 1, {}, job) : StepEntry();
    std::vector<StepEntry> entries;
    for (int64_t i = 0; i < range.count; ++i)
        entries.push_back(entryAt(stacked, range.start + i, i > 0 ? entries.back() : first, job));
    return entries;
}

void StepRecords::measure(std::span<const ArrayPtr> arrays, Job& job, const Listener& listener) const {
    for (int64_t first = 0; first < allSteps().count; first += stepsAtOnce) {
        const Range range{first, 1, std::min(stepsAtOnce, allSteps().count - first)};
        StepRecord* last = nullptr;
        for (const auto& record : std::span(m_records).subspan(first, range.count))
            last = record ? record.get() : last;
        if (!last)
            continue;
        Batch batch(*this, arrays, range, *last);
        std::vector<size_t> taken;
        for (size_t row = 0; row < arrays.size(); ++row) {
            if (!batch.add(row, false, job))
                taken.push_back(row);
            if (batch.isFull() || row + 1 == arrays.size())
                batch.run(job, listener);
        }
        // One at a time, so that a job holds no claim while it waits for another.
        for (const size_t row : taken) {
            batch.add(row, true, job);
            batch.run(job, listener);
        }
    }
}

std::vector<ArrayPtr> arraysDueIn(std::span<const StepEntry> entries) {
    std::vector<ArrayPtr> arrays;
    bool followsDue = false;
    for (const StepEntry& entry : entries) {
        if (!std::exchange(followsDue, entry.isDue) && entry.isDue && entry.previous)
            arrays.push_back(entry.previous);
        if (entry.isDue)
            arrays.push_back(entry.array);
    }
    return arrays;
}

} // namespace tg
