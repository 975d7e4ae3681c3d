#pragma once

#include "core/array/array.h"

namespace tg {

/// The table of an array of records, whose fields are arrays called "`name`/FIELD". A field that has
/// more axes than `shape` shows as a list in its cell.
ArrayPtr recordTable(const std::string& name, const Shape& shape, std::vector<ArrayPtr> fields);

} // namespace tg
