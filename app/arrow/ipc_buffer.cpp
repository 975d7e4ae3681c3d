#include "app/arrow/ipc_buffer.h"

#include "core/formats/arrow/wire/flat_table.h"

namespace tg::columnar {

IpcBuffer::IpcBuffer(int64_t offset, int64_t storedSize, arrow::Compression::type codec)
    : m_begin(offset), m_end(offset + storedSize), m_size(storedSize), m_window(m_end) {
    if (codec == arrow::Compression::UNCOMPRESSED || storedSize == 0)
        return;
    m_size = FlatTable::load<int64_t>(m_window.view(m_begin, sizeof(int64_t)), 0);
    m_begin += sizeof(int64_t);
    if (m_size == -1) // Compressing it gained nothing.
        m_size = m_end - m_begin;
    else
        m_codec = checked(arrow::util::Codec::Create(codec));
}

int64_t IpcBuffer::memoryBytes() const {
    const int64_t decompressor = std::min(m_size, MiB) + 256 * KiB;
    int64_t bytes = m_codec ? 64 * KiB : std::max(m_largestView, std::min(m_size, 32 * KiB));
    for (const Pass& pass : m_passes)
        bytes += static_cast<int64_t>(pass.bytes.capacity()) + (pass.decompressor ? decompressor : 0);
    return bytes;
}

void IpcBuffer::decompress(Pass& pass, int64_t length) {
    int64_t done = std::ssize(pass.bytes);
    pass.bytes.resize(done + length);
    const bool isLast = pass.offset + std::ssize(pass.bytes) == m_size;
    // A frame's checksum follows its last byte.
    while (done < std::ssize(pass.bytes) || (isLast && !pass.decompressor->IsFinished())) {
        const std::string_view input = m_window.view(pass.input, std::min(8 * KiB, m_end - pass.input));
        const auto step = checked(pass.decompressor->Decompress(
            std::ssize(input), reinterpret_cast<const uint8_t*>(input.data()), std::ssize(pass.bytes) - done,
            reinterpret_cast<uint8_t*>(pass.bytes.data()) + done));
        if (step.bytes_read == 0 && step.bytes_written == 0)
            failDamaged("a compressed buffer is not of the size that it states");
        pass.input += step.bytes_read;
        done += step.bytes_written;
    }
    if (isLast)
        pass.decompressor.reset();
}

std::string_view IpcBuffer::view(int64_t offset, int64_t length) {
    constexpr size_t mostPasses = 6;
    constexpr int64_t stride = 256 * KiB;
    if (offset < 0 || length < 0 || offset > m_size || length > m_size - offset)
        failDamaged("it points beyond the end of a buffer");
    if (length > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "its rows are over the limit of 2 GiB for one chunk");
    if (length == 0)
        return {};
    if (!m_codec) {
        m_largestView = std::max(m_largestView, length);
        return m_window.view(m_begin + offset, length);
    }
    const auto nearest = std::ranges::max_element(
        m_passes, {}, [&](const Pass& pass) { return pass.offset <= offset ? pass.offset : -1; });
    if (nearest != m_passes.end() && nearest->offset <= offset)
        m_passes.splice(m_passes.begin(), m_passes, nearest);
    else
        m_passes.push_front({checked(m_codec->MakeDecompressor()), m_begin});
    if (m_passes.size() > mostPasses)
        m_passes.pop_back();

    Pass& pass = m_passes.front();
    for (int64_t end = 0; (end = pass.offset + std::ssize(pass.bytes)) < offset + length;) {
        // A buffer of a usual size stays whole, so that any order is cheap.
        if (const int64_t behind = std::min(end, offset) - pass.offset; m_size > 8 * MiB && behind > MiB) {
            pass.bytes.erase(0, behind);
            pass.offset += behind;
        }
        decompress(pass, std::min(stride, m_size - end));
    }
    return std::string_view(pass.bytes).substr(offset - pass.offset, length);
}

} // namespace tg::columnar
