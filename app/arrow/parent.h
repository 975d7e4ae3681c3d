#pragma once

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/formats/arrow/wire/messages.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/result.h>

// The program that started this one. Every file comes from it, and goes to it.
namespace tg::columnar {

/// Waits for the next request. Throws BrokenChannel when there will be none.
std::string receiveRequest();
void sendReply(std::string_view frame);

/// Reads the file of the request under way.
void readFile(int64_t offset, std::span<char> out);
std::string readFile(int64_t offset, int64_t length);
/// The same for Arrow.
std::shared_ptr<arrow::io::RandomAccessFile> requestedFile(int64_t size);

/// A range of that file, for many small reads that lie close.
class Window {
public:
    explicit Window(int64_t end = 0) : m_end(end) {}

    /// Valid until the next call.
    std::string_view view(int64_t offset, int64_t length);
    void copy(int64_t offset, std::span<char> out);

private:
    int64_t m_end;
    int64_t m_offset = 0;
    std::string m_bytes;
};

/// Arrow's own allocator holds on to freed memory, and reserves more than the helper may have.
inline arrow::MemoryPool* memoryPool() {
    return arrow::system_memory_pool();
}

Error errorOf(const arrow::Status& status);

inline void check(const arrow::Status& status) {
    if (!status.ok())
        throw errorOf(status);
}

template <typename T> T checked(arrow::Result<T> result) {
    check(result.status());
    return result.MoveValueUnsafe();
}

[[noreturn]] void failDamaged(std::string_view how);

} // namespace tg::columnar
