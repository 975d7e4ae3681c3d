#pragma once

#include "core/array/array.h"

namespace tg {

/// That of the format to propose for exporting this array, with its dot.
std::string_view usualExtensionFor(const Array& array);

} // namespace tg
