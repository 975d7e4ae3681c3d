#pragma once

#include "core/formats/format.h"

namespace tg {

extern const Format webDatasetFormat;

} // namespace tg
