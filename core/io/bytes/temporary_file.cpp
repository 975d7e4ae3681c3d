#include "core/io/bytes/temporary_file.h"

#include "core/base/error.h"
#include "core/io/bytes/descriptor_pool.h"
#include "core/io/bytes/file_source.h"
#include "core/text/text.h"

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace tg {
namespace {

/// A temporary file has no name, so the pool cannot close it. This one holds the contents of many.
class SharedTemporaryFile final : public ByteSource {
public:
    explicit SharedTemporaryFile(const std::string& folder)
        : m_file(folder, os::NewFile::Readers::Owner),
          m_reader(m_file ? os::openToRead(m_file.path()) : os::Descriptor()) {}

    /// Null if it fails, and `errno` then has the cause.
    static ByteSourcePtr copyOf(const std::string& path, int64_t size, const std::string& folder) {
        static std::mutex mutex;
        static std::weak_ptr<SharedTemporaryFile> current;
        const std::scoped_lock lock(mutex);
        std::shared_ptr<SharedTemporaryFile> shared = current.lock();
        // Its room is freed only as a whole, so it does not grow for ever.
        if (!shared || shared->m_size > 4 * GiB)
            current = shared = std::make_shared<SharedTemporaryFile>(folder);
        if (!shared->m_reader)
            return nullptr;
        const os::Descriptor from = os::openToRead(path);
        std::string buffer(std::min(size, MiB), '\0');
        const int64_t begin = shared->m_size;
        for (int64_t done = 0, got = 0; done < size; done += got) {
            got = from ? os::readAt(from.number(), done, std::as_writable_bytes(std::span(buffer))) : -1;
            if (got <= 0 || !shared->m_file.write(begin + done, std::string_view(buffer).substr(0, got)))
                return nullptr;
        }
        shared->m_size += size;
        return rangeOf(shared, begin, size);
    }

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job&) const override {
        int64_t done = 0;
        for (int64_t got = 1; got > 0 && done < std::ssize(out); done += got) {
            got = os::readAt(m_reader.number(), offset + done, std::as_writable_bytes(out.subspan(done)));
            if (got < 0)
                fail(ErrorKind::Io, "reading a temporary file failed: {}", systemReason(errno));
        }
        return done;
    }

private:
    os::NewFile m_file;
    os::Descriptor m_reader;
    std::atomic<int64_t> m_size{0};
};

} // namespace

std::string temporaryFolder(const std::string& usual) {
    const char* chosen = std::getenv("TMPDIR");
    return chosen && *chosen != '\0' ? chosen : usual;
}

TemporaryFile::TemporaryFile(std::string need, const std::string& folder)
    : m_need(std::move(need)), m_folder(folder), m_file(folder, os::NewFile::Readers::Owner) {
    require(static_cast<bool>(m_file));
}

void TemporaryFile::write(int64_t offset, std::string_view bytes) {
    require(m_file.write(offset, bytes));
    m_size = std::max(m_size, offset + std::ssize(bytes));
}

ByteSourcePtr TemporaryFile::finish() const {
    static const auto token = std::make_shared<Done>(); // Each that has a descriptor holds a copy.
    if (token.use_count() > descriptorPoolSize() / 2) {
        const ByteSourcePtr copy = SharedTemporaryFile::copyOf(m_file.path(), m_size, m_folder);
        require(copy != nullptr);
        return copy;
    }
    const auto both =
        std::make_shared<std::pair<ByteSourcePtr, std::shared_ptr<Done>>>(openOwnFile(m_file.path()), token);
    return {both, both->first.get()};
}

void TemporaryFile::require(bool succeeded) const {
    if (!succeeded)
        fail(ErrorKind::Io,
             "{}, but a temporary file cannot be written in {} ({}); set TMPDIR to another folder", m_need,
             inQuotes(m_folder), systemReason(errno));
}

} // namespace tg
