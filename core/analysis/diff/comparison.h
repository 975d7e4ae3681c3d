#pragma once

#include "core/analysis/diff/difference.h"
#include "core/analysis/diff/name_pairs.h"

namespace tg {

enum class DiffStatus { Changed, Reshaped, OnlyA, OnlyB, Unreadable, Same };

/// As `diff --json` gives it.
std::string_view statusName(DiffStatus status);
/// For a sentence: "only in A".
std::string_view statusWords(DiffStatus status);

/// What comparing one pair found.
struct Comparison {
    DiffStatus status = DiffStatus::Same;
    std::optional<Difference> difference; ///< For Same and Changed.
    std::optional<Error> error;           ///< For Unreadable.
};

/// Throws Usage unless both parts are finite and not negative.
void validateTolerance(Tolerance tolerance);

/// Tells `report` of each pair by its number, in order and on the calling thread. A pair that cannot be
/// read spoils only itself.
void comparePairs(const std::vector<ArrayPair>& pairs, Tolerance tolerance, Job& job,
                  const std::function<void(size_t, const Comparison&)>& report);

/// The largest absolute difference, with every digit if it is of integers or times. Empty if there is none.
std::string maxAbsoluteText(const ArrayPair& pair, const Comparison& comparison);
/// What the figures do not say, such as the two shapes or dtypes, or the error. May be empty.
std::string remarkOn(const ArrayPair& pair, const Comparison& comparison);

/// How many pairs have each status.
struct DiffTally {
    std::array<int64_t, 6> counts{};

    int64_t& operator[](DiffStatus status) { return counts[static_cast<size_t>(status)]; }
    bool anyDiffer() const;
    /// "3 changed, 1 only in B, 72 same"
    std::string text() const;
};

} // namespace tg
