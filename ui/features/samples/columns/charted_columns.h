#pragma once

#include "ui/state/samples/sample_content.h"

namespace tg::ui {

/// A column that gets a histogram.
struct ChartedColumn {
    std::string name;
    ArrayPtr values;
    /// It is made from predictions or edits, and lies in memory.
    bool isMade = false;
    bool isRemote = false;
    bool holdsClasses = false;

    bool needsConsent() const { return !values->problem() && (isRemote || !values->readWarning.empty()); }
};

/// The likeliest to be wanted first.
std::vector<ChartedColumn> chartedColumns(const SampleContent& content);

} // namespace tg::ui
