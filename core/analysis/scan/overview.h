#pragma once

#include "core/analysis/statistics/statistics.h"

namespace tg {

/// What is known about the values of one array.
struct Findings {
    Result<Statistics> statistics;
    /// Counts in even bins from the minimum to the maximum. Empty until they are asked for.
    std::vector<int64_t> histogram;

    /// Null if the array could not be read.
    const Statistics* figures() const { return statistics ? &*statistics : nullptr; }
    /// Null if it has no finite value either.
    const Statistics* finiteFigures() const {
        return statistics && statistics->finite > 0 ? &*statistics : nullptr;
    }
    /// The share of the values that are zero, if there are any.
    std::optional<double> sparsity() const;
    /// There are several values, and all are the same finite number.
    bool isConstant() const;
};

/// The overview as CSV, with one line for each array. The lines have no ending.
std::string overviewCsvHeader();
/// `shape` is that of the part that was read. Cells stay empty where `findings` is null or has nothing.
std::string overviewCsvLine(const Array& array, const Shape& shape, const Findings* findings);

/// For data that was not read, and that no array stands for. Only its last cell is filled.
std::string overviewCsvLine(const Error& problem);

} // namespace tg
