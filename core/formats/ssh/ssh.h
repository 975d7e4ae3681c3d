#pragma once

#include "core/formats/format.h"

namespace tg {

extern const Scheme sshScheme;

} // namespace tg
