#pragma once

#include "core/array/axis_cuts.h"
#include "core/array/bytes.h"
#include "core/formats/hdf5/helper/channel.h"
#include "core/io/output/output_file.h"

namespace tg::hdf5 {

/// Turns the values of a dataset into shuffled, gzipped chunks. Each chunk is a run in row-major order, so
/// the values can stream through. `cut` and `append` are called in that order; `compress` on any thread.
class ChunkWriter {
public:
    /// The dataset has axes and values. Its chunks are described in it as they are written, from `end` on.
    ChunkWriter(wire::NewDataset& dataset, int64_t& end, OutputFile& out);

    /// Takes the next items, and gives those of each chunk that is now whole.
    std::vector<Bytes> cut(Bytes items);
    Bytes compress(const Bytes& items) const;
    void append(const Bytes& compressed);

private:
    wire::NewChunks& m_chunks;
    int64_t& m_end;
    OutputFile& m_out;
    int64_t m_itemSize;
    Box m_whole;
    std::vector<AxisCuts> m_grid;
    int64_t m_next = 0;
    /// The start of chunk number `m_next`.
    std::string m_begun;
};

} // namespace tg::hdf5
