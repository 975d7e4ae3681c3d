#pragma once

#include "core/render/plane.h"

namespace tg {

/// The running minimum, maximum and sum of each column.
struct ColumnFolds {
    double* low; ///< Of the finite values, as are the next two.
    double* high;
    double* sum;
    /// NaN if any value was, else an infinity or `bothInfinities` if any was, else 0.
    double* nonFinite;
};

inline constexpr double bothInfinities = 1;

/// Vectorised. Adds one row to `folds`.
void foldRow(std::span<const double> row, const ColumnFolds& folds);

/// A few rows of a block, small enough to stay in the processor's cache.
struct Strip {
    static constexpr int64_t mostColumns = 512;
    static constexpr int64_t mostValues = 8192;

    DType dtype = DType::UInt8;
    const uint8_t* first = nullptr;
    int64_t rows = 1;
    int64_t columns = 1;
    int64_t stride = 0; ///< Between rows, in values.
};

/// Vectorised, in floats if they hold the dtype exactly. Sets `folds` to those of the strip. If
/// it finds at once that all are finite, it says so, and leaves `nonFinite` alone. Either way `range` gains
/// the lowest positive value, and the kinds that are not finite.
bool foldStrip(const Strip& strip, ComplexPart part, const ColumnFolds& folds, ValueRange& range);

/// Vectorised. Replaces each sum, of `cells` values, by their mean.
void takeMeans(std::span<double> sums, const double* lows, const double* highs, int64_t cells);

} // namespace tg
