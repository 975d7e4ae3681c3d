#pragma once

#include "core/formats/format.h"

namespace tg {

extern const Format pickleFormat;

} // namespace tg
