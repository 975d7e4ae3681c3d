#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

namespace tg {

extern const Format hdf5Format;
extern const Writer hdf5Writer;

} // namespace tg
