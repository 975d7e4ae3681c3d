#pragma once

#include <span>

namespace tg {

/// What is known of some values, per column.
struct ColumnFolds {
    double* low; ///< Of the finite values, as are the next two.
    double* high;
    double* sum;
    double* odd; ///< NaN if any value was, else an infinity if any was, else 0.
};

/// Vectorised. Adds one row to `folds`.
void foldRow(std::span<const double> row, const ColumnFolds& folds);

} // namespace tg
