#include "app/arrow/parent.h"

#include "core/os/child_process.h"
#include "core/os/this_process.h"

namespace tg::columnar {
namespace {

const os::Channel channel(os::parentSocket);
/// Of the request's file, if that is local.
os::Descriptor localFile;

/// The helper is killed if it works this long without reading or writing. It is processor time, so that
/// neither a busy machine nor a slow network uses it up.
void noteProgress() {
    os::limitProcessorTime(std::chrono::seconds(60));
}

os::Descriptor receiveInto(std::string& frame) {
    return channel.receive([&](int64_t length) {
        frame.resize(length);
        return std::span(reinterpret_cast<uint8_t*>(frame.data()), frame.size());
    });
}

class RequestedFile final : public arrow::io::RandomAccessFile {
public:
    explicit RequestedFile(int64_t size) : m_size(size) {}

    arrow::Status Close() override { return {}; }
    bool closed() const override { return false; }
    arrow::Result<int64_t> Tell() const override { return m_position; }
    arrow::Result<int64_t> GetSize() override { return m_size; }
    arrow::Status Seek(int64_t position) override {
        m_position = std::clamp<int64_t>(position, 0, m_size);
        return {};
    }
    arrow::Result<int64_t> Read(int64_t length, void* out) override {
        length = std::clamp<int64_t>(length, 0, m_size - m_position);
        readFile(m_position, {static_cast<char*>(out), static_cast<size_t>(length)});
        m_position += length;
        return length;
    }
    arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t length) override {
        if (length > limits::headerBytes && length <= m_size - m_position)
            return arrow::Status::CapacityError("its header is over the limit of 256 MiB");
        std::string bytes(std::clamp<int64_t>(length, 0, m_size - m_position), '\0');
        check(Read(length, bytes.data()).status());
        return arrow::Buffer::FromString(std::move(bytes));
    }

private:
    int64_t m_size;
    int64_t m_position = 0;
};

} // namespace

std::string receiveRequest() {
    localFile = os::Descriptor();
    std::string frame;
    localFile = receiveInto(frame);
    noteProgress();
    return frame;
}

void sendReply(std::string_view frame) {
    noteProgress();
    channel.send(frame);
}

void readFile(int64_t offset, std::span<char> out) {
    noteProgress();
    while (!out.empty()) {
        int64_t count = localFile ? os::readAt(localFile.number(), offset, std::as_writable_bytes(out)) : 0;
        if (count <= 0) { // If the descriptor failed, the parent will find out why.
            count = std::min(std::ssize(out), 4 * MiB);
            channel.send(packed(Reply::WantedBytes, offset, count));
            channel.receive([&](int64_t length) {
                if (length != count)
                    throw os::BrokenChannel{};
                return std::span(reinterpret_cast<uint8_t*>(out.data()), length);
            });
        }
        out = out.subspan(count);
        offset += count;
    }
}

std::string readFile(int64_t offset, int64_t length) {
    std::string bytes(length, '\0');
    readFile(offset, bytes);
    return bytes;
}

std::shared_ptr<arrow::io::RandomAccessFile> requestedFile(int64_t size) {
    return std::make_shared<RequestedFile>(size);
}

std::string_view Window::view(int64_t offset, int64_t length) {
    if (offset < 0 || length < 0 || length > m_end - offset)
        failDamaged("it points beyond the end of its data");
    if (offset < m_offset || offset + length > m_offset + std::ssize(m_bytes)) {
        m_offset = offset;
        m_bytes = readFile(offset, std::max(length, std::min(32 * KiB, m_end - offset)));
    }
    return std::string_view(m_bytes).substr(offset - m_offset, length);
}

void Window::copy(int64_t offset, std::span<char> out) {
    if (std::ssize(out) > 16 * KiB && offset >= 0 && std::ssize(out) <= m_end - offset)
        readFile(offset, out);
    else
        view(offset, std::ssize(out)).copy(out.data(), out.size());
}

Error errorOf(const arrow::Status& status) {
    if (status.IsOutOfMemory())
        return {ErrorKind::OverLimit, "it needs more memory than Apache Arrow may have"};
    if (status.IsCapacityError())
        return {ErrorKind::OverLimit, status.message()};
    if (status.IsNotImplemented())
        return {ErrorKind::Unsupported, "Apache Arrow cannot handle it: " + status.message()};
    return {ErrorKind::Damaged, "it is damaged: " + status.message()};
}

void failDamaged(std::string_view how) {
    fail(ErrorKind::Damaged, "it is damaged: {}", how);
}

} // namespace tg::columnar
