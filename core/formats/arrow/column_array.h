#pragma once

#include "core/formats/arrow/column_plan.h"

namespace tg::columnar {

/// Its path, joined by "/".
std::string nameOf(const Column& column);

Array arrayOfColumn(ColumnPlan plan);
Array unreadableColumn(const Column& column, int64_t rows, const Error& reason);

/// An array of the column's rows whose chunks `decode` makes, each given its number.
Array chunkedLike(const StoredColumnPtr& stored, DType dtype, const Shape& cell,
                  const std::function<Block(int64_t, Job&)>& decode);
/// Bools from the validity of a block or a level.
Block marksOf(std::span<const uint8_t> validity, Shape shape);

} // namespace tg::columnar
