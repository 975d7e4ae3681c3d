#pragma once

#include "core/formats/format.h"

namespace tg {

/// A tar whose neighbouring members form samples, or a folder of such shards.
extern const Format webDatasetFormat;

} // namespace tg
