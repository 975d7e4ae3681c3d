#pragma once

#include "core/array/bytes.h"

#include <vector>

namespace tg::hdf5 {

/// One of the filters that a dataset's chunks have passed through.
struct Filter {
    int id = 0;
    int64_t firstParameter = 0;
};

/// Ours for the filters that we know, and empty for others.
std::string filterName(int id);

/// Whether `decodeChunk` can undo them, which it can if it knows each one, and at most one compresses.
bool canDecode(const std::vector<Filter>& filters);

/// Undoes the filters whose bit is not set in `skipped`. The result has exactly `size` bytes.
Bytes decodeChunk(Bytes stored, const std::vector<Filter>& filters, uint32_t skipped, int64_t size);

} // namespace tg::hdf5
