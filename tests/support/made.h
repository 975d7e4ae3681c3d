#pragma once

#include "core/array/array.h"
#include "core/io/bytes/byte_source.h"

#include <atomic>

// Sources, arrays and files that are made in the test, so that they can be as odd as it likes.
namespace tg::test {

/// Bytes in memory that behave as `hints` say, and count what is read of them.
class CountingSource final : public ByteSource {
public:
    explicit CountingSource(Bytes bytes, ReadHints hints = {})
        : m_bytes(memorySource(std::move(bytes))), m_hints(hints) {}

    int64_t size(Job&) const override { return sizeBound(); }
    int64_t sizeBound() const override { return m_bytes->sizeBound(); }
    ReadHints hints() const override { return m_hints; }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override;

    mutable std::atomic<int64_t> reads{0};
    mutable std::atomic<int64_t> bytesRead{0};

private:
    ByteSourcePtr m_bytes;
    ReadHints m_hints;
};

/// A row-major array called "data" over all of `source`.
Array packedArray(DType dtype, const Shape& shape, ByteSourcePtr source);

/// `values` cut by `grid`. `onDecode` is told the position of each chunk that is decoded, and may throw.
Array chunkedArray(const Block& values, const std::vector<AxisCuts>& grid,
                   const std::function<void(const Index&)>& onDecode = {});

/// The indices of the chunk at `position`.
Box chunkBox(const std::vector<AxisCuts>& grid, const Index& position);

/// An .npy file of version 2.0, with `dict` as its header.
std::string npyFile(std::string_view dict, std::string_view data = {});
/// An .npy file of numbers.
std::string npyFile(const Block& values);

std::string gzipped(std::string_view plain);

std::string repeated(std::string_view text, int64_t times);

/// `text` with the first `from` turned into `to`. Throws if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);

} // namespace tg::test
