#pragma once

#include "core/array/array.h"
#include "core/base/location.h"

namespace tg {

/// If `matrix`, of the local source at `location`, is likely to have a row for each token of its model: the
/// derived array "token", of a string for each row. A row that only pads the matrix has a missing value. It
/// is Unreadable if the vocabulary is. Otherwise null.
ArrayPtr tokenNames(const Array& matrix, const Location& location, Job& job);

} // namespace tg
