#pragma once

#include "core/array/bytes.h"
#include "core/formats/hdf5/pipeline.h"

namespace tg::hdf5 {

/// Throws if `stored` ends before SZIP, N-bit or scale-offset has all its values. libhdf5 would take the
/// rest from whatever lies in its memory.
void requireAllValues(const wire::Filter& filter, const Bytes& stored);

} // namespace tg::hdf5
