#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

namespace tg {

extern const Format hdf5Format;
/// The same, behind a user block of 1 KiB or more. Finding that takes a search, so it is asked last.
extern const Format hdf5AfterUserBlockFormat;
extern const Writer hdf5Writer;

} // namespace tg
