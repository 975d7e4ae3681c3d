#pragma once

#include "core/analysis/scan/overview.h"

#include <QString>

namespace tg::ui {

enum class OverviewColumn { Name, Type, Dimensions, Size, Min, Max, Mean, Std, Zeros, Nan, Inf, Histogram };
inline constexpr int overviewColumns = static_cast<int>(OverviewColumn::Histogram) + 1;

QString titleOf(OverviewColumn column);

/// One row of the overview. `findings` is null until the array has been read.
struct OverviewRow {
    const Array& array;
    const Findings* findings;

    /// What a column other than the name sorts by, if the cell has anything.
    std::optional<WideFloat> number(OverviewColumn column) const;
    /// Short enough for the table, or else with every digit.
    std::string text(OverviewColumn column, bool inFull) const;
};

} // namespace tg::ui
