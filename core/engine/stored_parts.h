#pragma once

#include "core/array/array.h"

// Most of some arrays was never written. Their formats can list what was, which spares a look at each chunk.
namespace tg {

struct StoredParts {
    /// Each part is a whole number of chunks.
    std::vector<AxisCuts> grid;
    /// Sorted. Every other part holds only `fill`.
    std::vector<Index> positions;
    Block fill;

    /// Whether any of them meets a box with steps of 1.
    bool meet(const Box& box) const;
};

/// For `Chunked::chunkAt`. The list lies here, so that it is dropped by whoever rearranges the chunks.
struct ListedChunks {
    std::function<Chunk(const Index&, Job&)> chunkAt;
    /// Nothing if there are more than `most`, or if they cannot be listed.
    std::function<std::optional<StoredParts>(int64_t most, Job&)> list;

    Chunk operator()(const Index& position, Job& job) const { return chunkAt(position, job); }
};

/// Nothing unless the array lists them, and that is quicker than a look at each chunk of `box`, whose steps
/// are then 1.
std::optional<StoredParts> storedPartsOf(const Array& array, const Box& box, Job& job);

/// Cuts `box` into a few boxes for each stored part. One that `isAbsent` meets none of them.
void cutAroundStored(const StoredParts& parts, const Box& box,
                     const std::function<void(const Box& piece, bool isAbsent)>& visit);

} // namespace tg
