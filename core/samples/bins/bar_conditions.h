#pragma once

#include "core/samples/bins/column_bins.h"
#include "core/samples/table/sample_table.h"

namespace tg {

/// Some of a histogram's bars, with a bit for each.
using BarSet = uint64_t;

/// Both are included, and either may be the greater.
BarSet barsBetween(int first, int last);

/// Between the bars of a column and the filters that pass exactly their samples.
class BarConditions {
public:
    /// It borrows `bins`, which are of the table's column of that name.
    BarConditions(const ColumnBins& bins, const std::string& column, const SampleTable& table);

    /// Empty for no bars.
    std::string conditionFor(BarSet chosen) const;
    /// The bars for which that is the condition, or none. Of a range, it finds only bars that adjoin.
    BarSet barsOf(const std::string& condition) const;

private:
    std::string constant(const std::string& text) const;
    std::string ofSpan(int first, int last) const;
    std::string listing(BarSet listed, bool isNegated) const;
    std::string ofValues(BarSet chosen, bool withMissing) const;

    const ColumnBins& m_bins;
    /// How many bars come before that of the missing values.
    int m_present;
    std::string m_name;
    bool m_isInfinityHidden;
};

/// Any text as a constant of the filter language.
std::string textConstant(std::string_view text);

} // namespace tg
