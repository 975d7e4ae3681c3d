#pragma once

#include "core/array/array.h"
#include "core/text/json_text.h"

namespace tg::cli {

/// An object whose values keep their types, as far as JSON has those. As in Python, it may hold NaN.
std::string attributesAsJson(const Attributes& attributes);

/// What Python's Array or Table is made from.
JsonMembers descriptionOf(const Array& array);

} // namespace tg::cli
