#include "core/io/bytes/file_source.h"

#include "core/base/error.h"
#include "core/io/bytes/block_hashes.h"
#include "core/io/bytes/file_version.h"
#include "core/io/bytes/files_read.h"
#include "core/io/bytes/held_descriptor.h"
#include "core/os/file.h"
#include "core/work/job.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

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

bool mayChangeUnseen(int file) {
    return (distrustsMemory && os::liesInMemory(file)) || os::mayHaveWriter(file);
}

[[noreturn]] void failAsWrittenInPlace() {
    fail(ErrorKind::Changed, "another program changed the file in place while it was open; open it again");
}

/// Never maps the file, as a mapped file that shrinks would kill the process.
class FileSource final : public ByteSource,
                         public WatchedFile,
                         public std::enable_shared_from_this<FileSource> {
public:
    /// `path` is empty for a file of our own.
    FileSource(const SharedDescriptor& file, const os::FileStatus& status, std::string path)
        : m_pooled(file), m_opened(status), m_path(std::move(path)), m_isRecorded(m_path.empty()) {
        if (m_path.empty()) // It has no name by which to open it again.
            m_pinned = file;
        else if (mayChangeUnseen(file->number()))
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
    std::optional<int> descriptor() const override {
        const SharedDescriptor file = held();
        const std::scoped_lock lock(m_mutex);
        if (!m_pinned)
            m_pinned = file;
        return m_pinned->number();
    }
    ReadHints hints() const override { return {.revocable = m_hashes != nullptr}; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        if (m_hashes || (!m_isRecorded && !m_isRecorded.exchange(true)))
            FilesRead::record(weak_from_this(), job);
        const SharedDescriptor open = held();
        const int file = open->number();
        const Result<int64_t> done = attempt(
            [&] { return m_hashes ? readByBlocks(file, offset, out, job) : readAt(file, offset, out); });
        // A change of size or time is the plainer cause.
        requireUnchanged(file);
        return done ? *done : throw done.error();
    }

    void verify(Job& job) const override {
        if (m_hashes)
            return readAgain(m_hashes->takeReadBy(job), job);
        const SharedDescriptor file = held();
        if (!m_path.empty() && os::liesInMemory(file->number()) && os::mayHaveWriter(file->number()))
            failAsWrittenInPlace(); // Anywhere else, a writer that comes later moves the time.
    }

    bool isOutdated() const override {
        const std::optional<os::FileStatus> now = os::statusOf(m_path);
        return m_isFoundChanged || !now || now->identity != m_opened.identity || wasWrittenTo(*now);
    }

    void requireSameBytes(int64_t mostBytes, Job& job) const override {
        if (!m_hashes)
            return verify(job);
        // Once its writer has left, one last whole look settles it: the next writer moves the time.
        const bool isLeftAlone = !mayChangeUnseen(held()->number());
        if (!isLeftAlone || !m_isSettled)
            readAgain(m_hashes->known(isLeftAlone ? INT64_MAX : mostBytes), job);
        m_isSettled = isLeftAlone;
    }

    SharedDescriptor held() const {
        if (SharedDescriptor file = m_pooled.get())
            return file;
        if (const std::scoped_lock lock(m_mutex); m_pinned)
            return m_pinned;
        SharedDescriptor file = openAgain();
        m_pooled.put(file);
        return file;
    }

private:
    /// While it was closed, another file may have taken even its inode, so no time may have moved.
    SharedDescriptor openAgain() const {
        os::Descriptor file = os::openToRead(m_path);
        if (!file && errno != ENOENT && errno != ENOTDIR)
            fail(ErrorKind::Io, "the file can no longer be read: {}", systemReason(errno));
        const std::optional<os::FileStatus> now = file ? os::statusOf(file.number()) : std::nullopt;
        if (!now || now->identity != m_opened.identity)
            fail(ErrorKind::Changed,
                 "the file was moved, deleted or replaced while it was open; open it again");
        if (now->touched != m_opened.touched || wasWrittenTo(*now)) {
            m_isFoundChanged = true;
            fail(ErrorKind::Changed, "the file changed on disk while it was open; open it again");
        }
        return std::make_shared<const os::Descriptor>(std::move(file));
    }

    static int64_t readAt(int file, int64_t offset, std::span<uint8_t> out) {
        int64_t done = 0;
        while (done < std::ssize(out)) {
            const int64_t got = os::readAt(file, offset + done, std::as_writable_bytes(out.subspan(done)));
            if (got == 0)
                break;
            if (got < 0)
                fail(ErrorKind::Io, "reading at offset {} failed: {}", offset + done, systemReason(errno));
            done += got;
        }
        return done;
    }

    /// Throws Changed unless the block is as it was first read. What has been appended is no part of it.
    std::span<const uint8_t> readBlock(int file, int64_t block, std::vector<uint8_t>& buffer) const {
        const int64_t begin = block * m_hashes->blockBytes();
        buffer.resize(std::min(m_hashes->blockBytes(), m_opened.size - begin));
        if (readAt(file, begin, buffer) < std::ssize(buffer) || !m_hashes->matches(block, buffer)) {
            m_isFoundChanged = true;
            failAsWrittenInPlace();
        }
        return buffer;
    }

    int64_t readByBlocks(int file, int64_t offset, std::span<uint8_t> out, const Job& job) const {
        const int64_t length = std::clamp<int64_t>(m_opened.size - offset, 0, std::ssize(out));
        std::vector<uint8_t> buffer;
        for (int64_t done = 0; done < length;) {
            const auto [block, skipped] = std::div(offset + done, m_hashes->blockBytes());
            const std::span bytes = readBlock(file, block, buffer).subspan(skipped);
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
            readBlock(held()->number(), block, buffer);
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

    void requireUnchanged(int file) const {
        const std::optional<os::FileStatus> now = os::statusOf(file);
        if (!now)
            fail(ErrorKind::Io, "the file can no longer be read: {}", systemReason(errno));
        if (now->size < m_opened.size)
            fail(ErrorKind::Changed, "the file shrank from {} to {} bytes while it was open; open it again",
                 m_opened.size, now->size);
        if (wasWrittenTo(*now))
            fail(ErrorKind::Changed, "the file changed on disk while it was open; open it again");
    }

    mutable PooledDescriptor m_pooled;
    mutable std::mutex m_mutex;
    mutable SharedDescriptor m_pinned;
    os::FileStatus m_opened;
    std::string m_path;
    std::multiset<os::FileIdentity>::iterator m_registration;
    std::unique_ptr<BlockHashes> m_hashes; ///< Null unless it had a writer when it was opened.
    mutable std::atomic<bool> m_isRecorded;
    mutable std::atomic<bool> m_isSettled{false};
    mutable std::atomic<bool> m_isFoundChanged{false};
};

ByteSourcePtr openLocalFile(const std::string& path, bool isOurOwn) {
    os::Descriptor file = os::openToRead(path);
    if (!file)
        fail(ErrorKind::Io, "cannot open it: {}", systemReason(errno));
    const std::optional<os::FileStatus> status = os::statusOf(file.number());
    if (!status || !status->isRegular)
        fail(ErrorKind::Unsupported,
             "it is not a regular file; save a pipe's or device's data to a file first");
    return std::make_shared<FileSource>(std::make_shared<const os::Descriptor>(std::move(file)), *status,
                                        isOurOwn ? "" : path);
}

} // namespace

ByteSourcePtr openFile(const std::string& path) {
    return openLocalFile(path, false);
}

ByteSourcePtr openOwnFile(const std::string& path) {
    return openLocalFile(path, true);
}

HeldDescriptor::HeldDescriptor(const ByteSource& source) {
    if (const auto* local = dynamic_cast<const FileSource*>(&source))
        m_file = local->held();
    m_number = m_file ? m_file->number() : source.descriptor();
}

std::optional<std::string> versionOfFile(const std::string& path) {
    using namespace std::chrono_literals;
    // A second write leaves the times as they are until the clock of the file system has moved on.
    const auto untilNextTick = [](const os::FileStatus& status) {
        const auto tick = status.touched.time_since_epoch() % 1s == 0s ? 2000ms : 20ms;
        const auto age = std::chrono::system_clock::now() - status.touched;
        return age < 0s ? decltype(age)::zero() : tick - age;
    };
    std::optional<os::FileStatus> status = os::statusOf(path);
    const os::Descriptor file = status && status->isRegular ? os::openToRead(path) : os::Descriptor();
    if (!file || mayChangeUnseen(file.number()))
        return std::nullopt;
    if (const auto wait = untilNextTick(*status); wait > 0s && wait <= 20ms)
        std::this_thread::sleep_for(wait);
    status = os::statusOf(file.number());
    if (!status || untilNextTick(*status) > 0s)
        return std::nullopt;
    return fmt::format("{}:{} {} {} {}", status->identity.first, status->identity.second, status->size,
                       status->written.time_since_epoch().count(),
                       status->touched.time_since_epoch().count());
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
