#pragma once

#include "ui/views/table/figure_loader.h"

// What the header of a column says.
namespace tg::ui {

/// "12.5 % missing". It also tells of NaN and Inf, which have no bar.
QString missingShareOf(const ColumnFigures& figures, DType dtype);
/// "12 distinct". Empty unless they were counted.
QString distinctOf(const ColumnFigures& figures);
/// All that is known, in lines. `figures` is null until they have been counted.
QString describeColumn(const QString& name, const ColumnRows& subject, const Result<ColumnFigures>* figures);

} // namespace tg::ui
