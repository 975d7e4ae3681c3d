#pragma once

#include "core/analysis/timeline/step_figures.h"
#include "core/source/source.h"

namespace tg {

struct StepRecord;

/// How one tensor of a stack stands at one step.
struct StepEntry {
    /// The step's own. Null if it has none, or none that can be read.
    ArrayPtr array;
    /// Why the stacked array has no values here. If `array` is set too, that is unlike the other steps'.
    std::optional<Error> gap;
    /// The step, or this tensor of it, is there but does not open.
    bool isUnreadable = false;
    /// Null until `array` has been read.
    std::shared_ptr<const Result<StepFigures>> figures;
    /// If set, the step before, with which `array` is compared.
    ArrayPtr previous;
    /// Whether `figures` has the distance from that very step.
    bool isCompared = false;
    /// Whether there is anything left to read.
    bool isDue = false;
};

/// What is known of the steps of a stack. It is kept with each step's source, for as long as that lives, so
/// a stack that has been opened again knows its unchanged steps. Any number of jobs may use it at once.
class StepRecords {
public:
    /// Gets the number of an array, and some steps of it that have been dealt with.
    using Listener = std::function<void(size_t, const Range& steps)>;

    /// Throws Usage unless it has steps.
    explicit StepRecords(const Source& stack);

    const std::vector<Step>& steps() const { return *m_steps; }
    Range allSteps() const { return Range::all(std::ssize(*m_steps)); }

    std::vector<StepEntry> entriesOf(const Array& stacked, const Range& range, Job& job) const;
    /// Reads what is due of these arrays, the earliest steps first, and waits for what other jobs are
    /// reading.
    void measure(std::span<const ArrayPtr> arrays, Job& job, const Listener& listener = {}) const;

private:
    class Batch;

    StepEntry entryAt(const Array& stacked, int64_t step, const StepEntry& before, Job& job) const;

    std::shared_ptr<const std::vector<Step>> m_steps;
    std::vector<std::shared_ptr<StepRecord>> m_records; ///< Null for a step that does not open.
};

/// Those of the entries that are due, with the step before each run of them.
std::vector<ArrayPtr> arraysDueIn(std::span<const StepEntry> entries);

} // namespace tg
