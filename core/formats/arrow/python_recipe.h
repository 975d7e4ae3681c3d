#pragma once

#include "core/formats/arrow/column_plan.h"

namespace tg::columnar {

/// Empty unless pyarrow gives NumPy the same values as `array`, which is that of the plan.
PythonRecipe pyarrowRecipe(const ColumnPlan& plan, const Array& array);

} // namespace tg::columnar
