#pragma once

#include "core/samples/table/sample_table.h"

// The vectors of a table that has no column of them.
namespace tg {

/// Whether it has one number for each sample, and is not named as an id or as what a model gave.
bool isMeasurement(const SampleTable::Column& column);

struct Standardised {
    /// float32 of shape (N, D). A missing value is NaN.
    ArrayPtr values;
    /// The columns that are not in it, as they have no finite value and would leave no sample whole.
    std::vector<std::string> empty;
};

/// Each column less its mean, over its standard deviation, as scikit-learn's StandardScaler has it. Throws if
/// the result would not fit in the memory budget and 512 bytes for each sample.
Standardised standardised(const std::vector<SampleTable::Column>& columns, Job& job);

/// Those of a column with one real number or time for each sample. NaN for NaT, and for a missing value.
std::vector<double> numbersOf(const Array& column, int64_t first, int64_t count, Job& job);

} // namespace tg
