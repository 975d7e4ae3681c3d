#pragma once

#include "core/analysis/diff/difference.h"
#include "core/analysis/diff/name_pairs.h"

namespace tg {

/// Reshaped is for a pair by name whose shapes differ, whatever its values. Transposed and Renamed have the
/// same values, and still count as differences.
enum class DiffStatus { Changed, Reshaped, OnlyA, OnlyB, Transposed, Renamed, Unreadable, Same };

/// As `diff --json` gives it.
std::string_view statusName(DiffStatus status);
/// For a sentence: "only in A".
std::string_view statusWords(DiffStatus status);

/// What comparing one pair found.
struct Comparison {
    DiffStatus status = DiffStatus::Same;
    std::optional<Difference> difference; ///< If values were compared.
    std::optional<Error> error;           ///< For Unreadable.
};

/// Throws Usage unless both parts are finite and not negative.
void validateTolerance(Tolerance tolerance);

/// Tells `report` of each pair by its number, in order and on the calling thread. A pair that cannot be
/// read spoils only itself. One that has a result at its number in `known` is not read.
void comparePairs(const std::vector<ArrayPair>& pairs, Tolerance tolerance, Job& job,
                  const std::function<void(size_t, const Comparison&)>& report,
                  std::span<const std::optional<Comparison>> known = {});

/// The largest absolute difference, with every digit if it is of integers or times. Empty if there is none.
std::string maxAbsoluteText(const ArrayPair& pair, const Comparison& comparison);
/// What the figures do not say, such as how it was paired, the two shapes or dtypes, or the error. May be
/// empty.
std::string remarkOn(const ArrayPair& pair, const Comparison& comparison);

/// How many pairs have each status.
struct DiffTally {
    std::array<int64_t, 8> counts{};
    int64_t byValues = 0;
    int64_t transposed = 0;

    void add(const ArrayPair& pair, const Comparison& comparison);
    bool anyDiffer() const;
    /// "3 changed, 1 only in B, 72 same", and how many were paired by values or transposed.
    std::string text() const;
};

} // namespace tg
