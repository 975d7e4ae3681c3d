#pragma once

#include "core/analysis/statistics/statistics.h"

namespace tg {

/// What the header of a table's column shows. Every figure is of the `rows` that were read.
struct ColumnFigures {
    struct Bar {
        std::string label; ///< A value, a class, or the range of a bin.
        int64_t count = 0;
    };
    /// Beyond this many different values, they are no longer told apart.
    static constexpr int64_t mostDistinct = 65'536;

    int64_t rows = 0;
    /// A list is missing only if all its values are.
    int64_t missing = 0;
    /// Of single numbers and times, which have a histogram for their bars.
    std::optional<Statistics> statistics;
    /// Of classes, bools and strings: how many differ, or one more than `mostDistinct`. Few classes have a
    /// bar each, in the order of their codes. Otherwise the bars are of the most frequent values.
    std::optional<int64_t> distinct;
    /// Lists and pictures have none, and nor have values that each occur once.
    std::vector<Bar> bars;
};

/// Boxes of a column's rows, and the most bytes to read of them.
struct RowSample {
    std::vector<Box> parts;
    int64_t mostBytes = INT64_MAX;
};

/// All of `rows` if they are quickly read, and else runs that are spread evenly over them. Only one of their
/// axes may be long. `columns` is the width of the table, since many formats read whole rows.
RowSample quickSample(const Array& column, const Box& rows, int64_t columns);

/// As `formatExtreme`, but a time is in the column's zone.
std::string formatValueOf(const Array& column, WideFloat value);

ColumnFigures figuresOfColumn(const Array& column, const RowSample& sample, Job& job);

} // namespace tg
