#pragma once

#include "core/array/array.h"

namespace tg::picture_folder {

/// A row of one of several tables, or none.
struct RowRef {
    int32_t table = -1;
    int64_t row = 0;
    auto operator<=>(const RowRef&) const = default;
};

using RowRefs = std::shared_ptr<const std::vector<RowRef>>;

/// The column that has these rows of `parts`, which are one column as each table has it, or null. It is
/// missing where there is no row, and Unreadable if the parts disagree.
Array gatheredRows(const std::vector<ArrayPtr>& parts, const RowRefs& rows);

} // namespace tg::picture_folder
