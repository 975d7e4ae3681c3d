#include "core/io/file_source.h"

#include "core/array/error.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <system_error>

namespace tg {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

struct OpenFiles {
    std::mutex mutex;
    std::multiset<FileIdentity> identities;
};

OpenFiles& openFiles() {
    static OpenFiles files;
    return files;
}

/// A folder source keeps each of its files open, and the usual soft limit is only 1,024.
void allowManyOpenFiles() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/// Uses pread: a mapped file that shrinks would kill the process.
class FileSource final : public ByteSource {
public:
    FileSource(int descriptor, const struct stat& status) : m_descriptor(descriptor), m_opened(status) {
        const std::scoped_lock lock(openFiles().mutex);
        m_registration = openFiles().identities.insert({status.st_dev, status.st_ino});
    }
    ~FileSource() override {
        ::close(m_descriptor);
        const std::scoped_lock lock(openFiles().mutex);
        openFiles().identities.erase(m_registration);
    }
    FileSource(const FileSource&) = delete;
    FileSource& operator=(const FileSource&) = delete;

    int64_t size(Job&) const override { return m_opened.st_size; }
    int64_t sizeBound() const override { return m_opened.st_size; }
    std::optional<int> descriptor() const override { return m_descriptor; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job&) const override {
        size_t done = 0;
        while (done < out.size()) {
            const auto position = offset + static_cast<int64_t>(done);
            const ssize_t got = ::pread(m_descriptor, out.data() + done, out.size() - done, position);
            if (got == 0)
                break;
            if (got > 0)
                done += got;
            else if (errno != EINTR)
                fail(ErrorKind::Io, "reading at offset {} failed: {}", position, systemReason(errno));
        }
        requireUnchanged();
        return static_cast<int64_t>(done);
    }

private:
    void requireUnchanged() const {
        struct stat now {};
        if (::fstat(m_descriptor, &now) != 0)
            fail(ErrorKind::Io, "the file can no longer be read: {}", systemReason(errno));
        if (now.st_size < m_opened.st_size)
            fail(ErrorKind::Changed, "the file shrank from {} to {} bytes while it was open; open it again",
                 m_opened.st_size, now.st_size);
        if (now.st_size != m_opened.st_size || now.st_mtim.tv_sec != m_opened.st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != m_opened.st_mtim.tv_nsec)
            fail(ErrorKind::Changed, "the file changed on disk while it was open; open it again");
    }

    int m_descriptor;
    struct stat m_opened;
    std::multiset<FileIdentity>::iterator m_registration;
};

} // namespace

ByteSourcePtr openFile(const std::string& path) {
    static std::once_flag once;
    std::call_once(once, allowManyOpenFiles);
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        fail(ErrorKind::Io, "cannot open it: {}", systemReason(errno));
    struct stat status {};
    if (::fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(descriptor);
        fail(ErrorKind::Unsupported,
             "it is not a regular file; save a pipe's or device's data to a file first");
    }
    return std::make_shared<FileSource>(descriptor, status);
}

bool isOpenAsSource(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0)
        return false;
    const std::scoped_lock lock(openFiles().mutex);
    return openFiles().identities.contains({status.st_dev, status.st_ino});
}

std::string systemReason(int code) {
    return std::generic_category().message(code);
}

} // namespace tg
