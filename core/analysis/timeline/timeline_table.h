#pragma once

#include "core/analysis/scan/coverage.h"

#include <cmath>

namespace tg {

/// What a Timeline can show of each cell.
enum class Measure { Norm, Change, RelativeChange, BadValues };

/// One tensor at one step.
struct TimelineCell {
    enum class State {
        Pending, ///< It has yet to be read.
        Measured,
        Absent, ///< The step lacks the tensor.
        /// It has another shape or type than in the other steps. Its NaNs and infinities are counted all the
        /// same.
        Unlike,
        Unreadable,
    };

    State state = State::Pending;
    /// For each of the last three states.
    std::optional<Error> reason;

    /// The L2 norm of the finite values. Each of these three is NaN where it has no values to go by.
    double norm = NAN;
    /// That of the difference from the step before, over the places where both are finite.
    double change = NAN;
    /// The change over the norm of the step before.
    double relativeChange = NAN;

    int64_t count = 0;
    int64_t nan = 0;
    int64_t inf = 0;
    /// Of the first NaN in row-major order or, if there is none, of the first infinity, a new one if it can.
    std::optional<Index> firstBad;

    int64_t bad() const { return nan + inf; }
    bool wasRead() const { return state == State::Measured || state == State::Unlike; }
    /// For drawing. NaN if there is none, and where NaNs have eaten into it, which would look like a
    /// collapse.
    double valueOf(Measure measure) const;
};

struct TimelineRow {
    std::string name;
    /// Set if it is an optimiser's state for this parameter.
    std::string parameter;
    /// One for each step.
    std::vector<TimelineCell> cells;
    /// It is a saved list, such as the losses, which records a fault and does not cause it.
    bool isLog = false;

    /// "optimizer/state/0/exp_avg (fc1.weight)"
    std::string title() const;
};

/// The figures of each tensor at each step, as far as they are known. It keeps no file open.
struct TimelineTable {
    struct Column {
        std::string file;
        int64_t number = 0;
    };

    std::vector<Column> steps;
    /// In the order of the source.
    std::vector<std::shared_ptr<const TimelineRow>> rows;
    /// What lies outside the rows.
    Coverage outside;

    const TimelineCell& at(size_t row, size_t step) const { return rows[row]->cells[step]; }
};

} // namespace tg
