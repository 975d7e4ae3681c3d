#pragma once

#include "core/formats/arrow/column_plan.h"
#include "core/formats/format.h"

namespace tg::columnar {

/// Whether two columns are the fields of a struct {bytes, path}, in this order, outside any list.
bool arePictureFields(const Column& files, const Column& paths);

/// The pictures whose files are in a column. If there are `paths`, a row without bytes stands for the file of
/// that name, which is read if it lies in the folder of the input.
Array pictureColumn(const ColumnPlan& files, const ColumnPlan* paths, const Input& input);

} // namespace tg::columnar
