#include "core/io/bytes/file_source.h"

#include "core/base/error.h"
#include "core/io/bytes/block_hashes.h"
#include "core/io/bytes/files_read.h"
#include "core/os/file.h"
#include "core/work/job.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <system_error>

namespace tg {
namespace {

struct OpenFiles {
    std::mutex mutex;
    std::multiset<os::FileIdentity> identities;
};

OpenFiles& openFiles() {
    static OpenFiles files;
    return files;
}

std::atomic<bool> distrustsMemory{false};

[[noreturn]] void failAsWrittenInPlace() {
    fail(ErrorKind::Changed, "another program changed the file in place while it was open; open it again");
}

/// Never maps the file, as a mapped file that shrinks would kill the process.
class FileSource final : public ByteSource,
                         public WatchedFile,
                         public std::enable_shared_from_this<FileSource> {
public:
    /// `path` is empty for a file of our own.
    FileSource(os::Descriptor file, const os::FileStatus& status, std::string path)
        : m_file(std::move(file)), m_opened(status), m_path(std::move(path)), m_isRecorded(m_path.empty()) {
        if (!m_path.empty() && mayChangeUnseen())
            m_hashes = std::make_unique<BlockHashes>(status.size);
        const std::scoped_lock lock(openFiles().mutex);
        m_registration = openFiles().identities.insert(status.identity);
    }
    ~FileSource() override {
        const std::scoped_lock lock(openFiles().mutex);
        openFiles().identities.erase(m_registration);
    }
    FileSource(const FileSource&) = delete;
    FileSource& operator=(const FileSource&) = delete;

    int64_t size(Job&) const override { return m_opened.size; }
    int64_t sizeBound() const override { return m_opened.size; }
    std::optional<int> descriptor() const override { return m_file.number(); }
    ReadHints hints() const override { return {.revocable = m_hashes != nullptr}; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        if (m_hashes || (!m_isRecorded && !m_isRecorded.exchange(true)))
            FilesRead::record(weak_from_this(), job);
        const Result<int64_t> done =
            attempt([&] { return m_hashes ? readByBlocks(offset, out, job) : readAt(offset, out); });
        // A change of size or time is the plainer cause.
        requireUnchanged();
        return done ? *done : throw done.error();
    }

    void verify(Job& job) const override {
        if (m_hashes)
            readAgain(m_hashes->takeReadBy(job), job);
        else if (!m_path.empty() && os::liesInMemory(m_file.number()) && os::mayHaveWriter(m_file.number()))
            failAsWrittenInPlace(); // Anywhere else, a writer that comes later moves the time.
    }

    bool isOutdated() const override {
        const std::optional<os::FileStatus> now = os::statusOf(m_path);
        return !now || now->identity != m_opened.identity || wasWrittenTo(*now);
    }

    void requireSameBytes(int64_t mostBytes, Job& job) const override {
        if (!m_hashes)
            return verify(job);
        // Once its writer has left, one last whole look settles it: the next writer moves the time.
        const bool isLeftAlone = !mayChangeUnseen();
        if (!isLeftAlone || !m_isSettled)
            readAgain(m_hashes->known(isLeftAlone ? INT64_MAX : mostBytes), job);
        m_isSettled = isLeftAlone;
    }

private:
    bool mayChangeUnseen() const {
        return (distrustsMemory && os::liesInMemory(m_file.number())) || os::mayHaveWriter(m_file.number());
    }

    int64_t readAt(int64_t offset, std::span<uint8_t> out) const {
        int64_t done = 0;
        while (done < std::ssize(out)) {
            const int64_t got =
                os::readAt(m_file.number(), offset + done, std::as_writable_bytes(out.subspan(done)));
            if (got == 0)
                break;
            if (got < 0)
                fail(ErrorKind::Io, "reading at offset {} failed: {}", offset + done, systemReason(errno));
            done += got;
        }
        return done;
    }

    /// Throws Changed unless the block is as it was first read. What has been appended is no part of it.
    std::span<const uint8_t> readBlock(int64_t block, std::vector<uint8_t>& buffer) const {
        const int64_t begin = block * m_hashes->blockBytes();
        buffer.resize(std::min(m_hashes->blockBytes(), m_opened.size - begin));
        if (readAt(begin, buffer) < std::ssize(buffer) || !m_hashes->matches(block, buffer))
            failAsWrittenInPlace();
        return buffer;
    }

    int64_t readByBlocks(int64_t offset, std::span<uint8_t> out, const Job& job) const {
        const int64_t length = std::clamp<int64_t>(m_opened.size - offset, 0, std::ssize(out));
        std::vector<uint8_t> buffer;
        for (int64_t done = 0; done < length;) {
            const auto [block, skipped] = std::div(offset + done, m_hashes->blockBytes());
            const std::span bytes = readBlock(block, buffer).subspan(skipped);
            const int64_t taken = std::min(std::ssize(bytes), length - done);
            std::copy_n(bytes.begin(), taken, out.begin() + done);
            m_hashes->noteRead(block, job);
            done += taken;
        }
        return length;
    }

    /// Blocks that are the same at two readings all stood in the file together, between the two.
    void readAgain(const std::vector<int64_t>& blocks, const Job& job) const {
        std::vector<uint8_t> buffer;
        for (const int64_t block : blocks) {
            job.checkCancelled();
            readBlock(block, buffer);
        }
    }

    bool wasWrittenTo(const os::FileStatus& now) const {
        if (now.size != m_opened.size || now.written != m_opened.written)
            return true;
        // A writer can put the time back, but not the time of that. Moving the file, linking to it and
        // changing its permissions touch it too, and leave its contents alone.
        if (now.touched == m_opened.touched || now.attributes != m_opened.attributes)
            return false;
        const std::optional<os::FileStatus> named = os::statusOf(m_path);
        return named && named->identity == now.identity;
    }

    void requireUnchanged() const {
        const std::optional<os::FileStatus> now = os::statusOf(m_file.number());
        if (!now)
            fail(ErrorKind::Io, "the file can no longer be read: {}", systemReason(errno));
        if (now->size < m_opened.size)
            fail(ErrorKind::Changed, "the file shrank from {} to {} bytes while it was open; open it again",
                 m_opened.size, now->size);
        if (wasWrittenTo(*now))
            fail(ErrorKind::Changed, "the file changed on disk while it was open; open it again");
    }

    os::Descriptor m_file;
    os::FileStatus m_opened;
    std::string m_path;
    std::multiset<os::FileIdentity>::iterator m_registration;
    std::unique_ptr<BlockHashes> m_hashes; ///< Null unless it had a writer when it was opened.
    mutable std::atomic<bool> m_isRecorded;
    mutable std::atomic<bool> m_isSettled{false};
};

ByteSourcePtr openLocalFile(const std::string& path, bool isOurOwn) {
    os::Descriptor file = os::openToRead(path);
    if (!file)
        fail(ErrorKind::Io, "cannot open it: {}", systemReason(errno));
    const std::optional<os::FileStatus> status = os::statusOf(file.number());
    if (!status || !status->isRegular)
        fail(ErrorKind::Unsupported,
             "it is not a regular file; save a pipe's or device's data to a file first");
    return std::make_shared<FileSource>(std::move(file), *status, isOurOwn ? "" : path);
}

} // namespace

ByteSourcePtr openFile(const std::string& path) {
    return openLocalFile(path, false);
}

ByteSourcePtr openOwnFile(const std::string& path) {
    return openLocalFile(path, true);
}

void distrustFilesInMemory() {
    distrustsMemory = true;
}

bool isOpenAsSource(const std::string& path) {
    const std::optional<os::FileStatus> status = os::statusOf(path);
    const std::scoped_lock lock(openFiles().mutex);
    return status && openFiles().identities.contains(status->identity);
}

std::string systemReason(int code) {
    return std::generic_category().message(code);
}

} // namespace tg
