#pragma once

#include "core/formats/format.h"

namespace tg {

/// NetCDF-3: classic, 64-bit offset and 64-bit data. NetCDF-4 is a kind of HDF5.
extern const Format netcdf3Format;

} // namespace tg
