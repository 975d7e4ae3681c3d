#include "core/formats/hdf5/chunk_writer.h"

#include "core/base/limits.h"
#include "core/io/codecs/deflate.h"

namespace tg::hdf5 {

ChunkWriter::ChunkWriter(wire::NewDataset& dataset, int64_t& end, OutputFile& out)
    : m_chunks(*dataset.mutable_chunks()), m_end(end), m_out(out), m_itemSize(dataset.item_size()),
      m_whole(wholeBox(toShape(dataset.shape()))),
      // A larger chunk would not fit libhdf5's default cache.
      m_grid(rowMajorGrid(toShape(dataset.shape()), std::max<int64_t>(1, MiB / m_itemSize))) {
    constexpr int levelOfH5py = 4;
    m_chunks.set_level(levelOfH5py);
    m_chunks.set_offset(end);
    for (const AxisCuts& cuts : m_grid)
        m_chunks.add_shape(cuts.longest());
}

std::vector<Bytes> ChunkWriter::cut(Bytes items) {
    std::vector<Bytes> whole;
    while (items.size() > 0) {
        const int64_t lacking =
            elementCount(shapeOf(cellOf(m_grid, m_next, m_whole).box)) * m_itemSize - std::ssize(m_begun);
        const Bytes taken = items.part(0, std::min(lacking, items.size()));
        items = items.part(taken.size(), items.size() - taken.size());
        if (taken.size() < lacking || !m_begun.empty())
            m_begun.append(taken.text());
        if (taken.size() < lacking)
            break;
        whole.push_back(m_begun.empty() ? taken : Bytes::from(std::exchange(m_begun, {})));
        ++m_next;
    }
    return whole;
}

Bytes ChunkWriter::compress(const Bytes& items) const {
    // A chunk at the edge is stored whole, and ends in zeros.
    const int64_t room = elementCount(toShape(m_chunks.shape()));
    const int64_t size = m_itemSize;
    const int64_t count = items.size() / size;
    std::string shuffled(room * size, '\0');
    for (int64_t plane = 0; plane < size; ++plane) {
        const char* from = items.text().data() + plane;
        char* to = shuffled.data() + plane * room;
        for (int64_t item = 0; item < count; ++item)
            to[item] = from[item * size];
    }
    return deflateWhole(DeflateFrame::Zlib, shuffled, m_chunks.level());
}

void ChunkWriter::append(const Bytes& compressed) {
    m_out.overwrite(std::exchange(m_end, m_end + compressed.size()), compressed.text());
    m_chunks.add_sizes(compressed.size());
}

} // namespace tg::hdf5
