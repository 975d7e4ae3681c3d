#include "tests/support/made.h"

#include "core/formats/numpy/npy.h"
#include "core/io/codecs/deflate.h"
#include "tests/support/model.h"

namespace tg::test {

int64_t CountingSource::readSome(int64_t offset, std::span<uint8_t> out, Job& job) const {
    ++reads;
    bytesRead += std::ssize(out);
    return m_bytes->readSome(offset, out, job);
}

Array packedArray(DType dtype, const Shape& shape, ByteSourcePtr source) {
    const int64_t size = dtypeSize(dtype);
    return {"data", dtype, shape, Strided{std::move(source), 0, rowMajorStrides(shape, size), size}};
}

Box chunkBox(const std::vector<AxisCuts>& grid, const Index& position) {
    Box box;
    for (size_t axis = 0; axis < grid.size(); ++axis) {
        const int64_t begin = grid[axis].begin(position[axis]);
        box.push_back({begin, 1, grid[axis].end(position[axis]) - begin});
    }
    return box;
}

Array chunkedArray(const Block& values, const std::vector<AxisCuts>& grid,
                   const std::function<void(const Index&)>& onDecode) {
    const auto chunkAt = [=](const Index& position, Job&) -> Chunk {
        const Block chunk = valuesIn(values, chunkBox(grid, position));
        return EncodedChunk{chunk.memoryBytes(), [=](Job&) {
                                if (onDecode)
                                    onDecode(position);
                                return chunk;
                            }};
    };
    return {"data", values.dtype, values.shape, Chunked{grid, chunkAt}};
}

std::string npyFile(std::string_view dict, std::string_view data) {
    const auto length = static_cast<uint32_t>(dict.size() + 1);
    return fmt::format("{}\2{}{}{}\n{}", npyMagic, '\0',
                       std::string_view(reinterpret_cast<const char*>(&length), sizeof(length)), dict, data);
}

std::string npyFile(const Block& values) {
    return npyFile(fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': {}}}",
                               numpyTypeCode(values.dtype), formatShape(values.shape)),
                   values.data.text());
}

std::string gzipped(std::string_view plain) {
    return std::string(gzipWhole(plain).text());
}

std::string repeated(std::string_view text, int64_t times) {
    std::string all;
    while (times-- > 0)
        all += text;
    return all;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

} // namespace tg::test
