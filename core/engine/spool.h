#pragma once

#include "core/engine/region.h"

namespace tg {

/// The values of a region, decoded once into a temporary file, where any box is cheap to read.
/// The file lasts as long as the result. The job does not advance.
Region spooled(const Region& region, Job& job);

} // namespace tg
