#include "core/os/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <memory>
#include <mutex>

namespace tg::os {
namespace {

std::chrono::system_clock::time_point timeOf(const timespec& time) {
    // Nanoseconds span the years 1678 to 2262 only. A time beyond wraps, and still tells of a change.
    const uint64_t nanoseconds = static_cast<uint64_t>(time.tv_sec) * std::nano::den + time.tv_nsec;
    return std::chrono::system_clock::time_point(std::chrono::nanoseconds(nanoseconds));
}

FileStatus describe(const struct stat& status) {
    return {.identity = {status.st_dev, status.st_ino},
            .isRegular = S_ISREG(status.st_mode),
            .isFolder = S_ISDIR(status.st_mode),
            .size = status.st_size,
            .attributes = {status.st_mode, status.st_uid, status.st_gid, status.st_nlink},
            .written = timeOf(status.st_mtim),
            .touched = timeOf(status.st_ctim)};
}

uint32_t fileSystemOf(int descriptor) {
    struct statfs system {};
    return ::fstatfs(descriptor, &system) == 0 ? static_cast<uint32_t>(system.f_type) : 0;
}

/// Linux grants a read lease only on a file that nobody can write. It is given back at once, and a
/// writer that comes in between waits for that. Gives the `errno` of a refusal, or 0.
int tryLease(int descriptor) {
    // Such a writer also has a signal sent to us. The usual one would end the process, and this one is
    // ignored. Giving the lease back resets the choice, so no other thread may do that meanwhile.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (::fcntl(descriptor, F_SETSIG, SIGURG) != 0 || ::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0)
        return errno;
    ::fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return 0;
}

} // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(m_number, other.m_number);
    return *this;
}

Descriptor::~Descriptor() {
    if (m_number >= 0)
        ::close(m_number);
}

std::optional<FileStatus> statusOf(int descriptor) {
    struct stat status {};
    return ::fstat(descriptor, &status) == 0 ? std::optional(describe(status)) : std::nullopt;
}

std::optional<FileStatus> statusOf(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 ? std::optional(describe(status)) : std::nullopt;
}

bool forEachNameIn(const std::string& folder, const std::function<void(std::string_view)>& visit) {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
    while (stream) {
        errno = 0;
        const dirent* entry = ::readdir(stream.get());
        if (!entry)
            return errno == 0;
        if (const std::string_view name = entry->d_name; name != "." && name != "..")
            visit(name);
    }
    return false;
}

Descriptor openToRead(const std::string& path) {
    return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

int64_t readAt(int descriptor, int64_t offset, std::span<std::byte> out) {
    return TEMP_FAILURE_RETRY(::pread(descriptor, out.data(), out.size(), offset));
}

int64_t writeAt(int descriptor, int64_t offset, std::string_view bytes) {
    return TEMP_FAILURE_RETRY(::pwrite(descriptor, bytes.data(), bytes.size(), offset));
}

bool mayHaveWriter(int descriptor) {
    const int refusal = tryLease(descriptor);
    if (refusal == 0)
        return false;
    // A share also refuses whenever its server has delegated nothing.
    const uint32_t system = fileSystemOf(descriptor);
    if (refusal == EAGAIN && system != NFS_SUPER_MAGIC && system != CIFS_SUPER_MAGIC &&
        system != SMB2_SUPER_MAGIC)
        return true;
    // Mapped pages reach the disk within about half a minute, and the next write then moves the time.
    const std::optional<FileStatus> status = statusOf(descriptor);
    return system == TMPFS_MAGIC ||
           (status && std::chrono::system_clock::now() - status->touched < std::chrono::minutes(1));
}

bool liesInMemory(int descriptor) {
    return fileSystemOf(descriptor) == TMPFS_MAGIC;
}

bool isLockedByWriter(int descriptor) {
    const std::optional<FileStatus> status = statusOf(descriptor);
    std::ifstream locks("/proc/locks");
    for (std::string line; status && std::getline(locks, line);) {
        if (line.find(" WRITE ") != std::string::npos &&
            line.find(':' + std::to_string(status->identity.second) + ' ') != std::string::npos)
            return true;
    }
    return false;
}

} // namespace tg::os
