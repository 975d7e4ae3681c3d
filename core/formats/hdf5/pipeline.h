#pragma once

#include "core/array/bytes.h"
#include "core/formats/hdf5/helper/channel.h"

namespace tg::hdf5 {

/// Those that a dataset's chunks have passed through, in that order.
using Filters = google::protobuf::RepeatedPtrField<wire::Filter>;

/// Ours for the filters that we decode, and empty for others.
std::string filterName(int id);

/// Whether `decodeChunk` can undo them all.
bool canDecode(const Filters& filters);

/// Undoes the filters whose bit is not set in `skipped`. The result has exactly `size` bytes.
Bytes decodeChunk(Bytes stored, const Filters& filters, uint32_t skipped, int64_t size);

/// For libhdf5, which does not say what size it expects. `checkChunk` has compared that before.
Bytes undoFilter(const Bytes& stored, const wire::Filter& filter);

/// Throws as `decodeChunk` would, as far as it knows the filters. libhdf5 compares no sizes: it lets a
/// chunk inflate without end, and makes up what one lacks from the memory that follows.
void checkChunk(Bytes stored, const Filters& filters, uint32_t skipped, int64_t size);

/// Throws if `stored` ends before SZIP, N-bit or scale-offset has all its values. libhdf5 would take the
/// rest from whatever lies in its memory.
void requireAllValues(const wire::Filter& filter, const Bytes& stored);

} // namespace tg::hdf5
