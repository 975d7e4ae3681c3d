#include "core/os/new_file.h"

#include <QRandomGenerator>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace tg::os {
namespace {

std::string hiddenPathIn(const std::string& folder) {
    return fmt::format("{}/.tensorglass-{:016x}", folder, QRandomGenerator::system()->generate64());
}

bool link(const std::string& from, const std::string& to) {
    return ::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

} // namespace

NewFile::NewFile(std::string folder, Readers readers) : m_folder(std::move(folder)) {
    const mode_t mode = readers == Readers::Owner ? 0600 : 0666;
    m_file = Descriptor(::open(m_folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (m_file && statusOf(path())) // Without /proc, it could never be reached.
        return;
    std::string hidden = hiddenPathIn(m_folder);
    m_file = Descriptor(::open(hidden.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    if (m_file)
        m_hiddenPath = std::move(hidden);
}

NewFile::~NewFile() {
    if (!m_hiddenPath.empty())
        ::unlink(m_hiddenPath.c_str());
}

std::string NewFile::path() const {
    return m_hiddenPath.empty() ? fmt::format("/proc/self/fd/{}", m_file.number()) : m_hiddenPath;
}

bool NewFile::write(int64_t offset, std::string_view bytes) const {
    for (int64_t done = 0; done < std::ssize(bytes);) {
        const int64_t written = writeAt(m_file.number(), offset + done, bytes.substr(done));
        if (written <= 0)
            return false;
        done += written;
    }
    return true;
}

bool NewFile::sync() const {
    return ::fdatasync(m_file.number()) == 0 || errno == EINVAL || errno == ENOTSUP;
}

bool NewFile::takeName(const std::string& target) {
    if (m_hiddenPath.empty()) {
        if (link(path(), target))
            return true;
        // Only a rename replaces a file.
        std::string hidden = hiddenPathIn(m_folder);
        if (errno != EEXIST || !link(path(), hidden))
            return false;
        m_hiddenPath = std::move(hidden);
    }
    if (::rename(m_hiddenPath.c_str(), target.c_str()) != 0)
        return false;
    m_hiddenPath.clear();
    return true;
}

void copyAccess(const std::string& model, const std::string& path) {
    struct stat old {};
    if (::stat(model.c_str(), &old) != 0)
        return;
    // Only root may give a file away, but its owner may choose among their own groups.
    const bool keepsGroup = ::chown(path.c_str(), old.st_uid, old.st_gid) == 0 ||
                            ::chown(path.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
    constexpr const char* accessList = "system.posix_acl_access";
    std::string list(XATTR_SIZE_MAX, '\0');
    if (const ssize_t size = ::getxattr(model.c_str(), accessList, list.data(), list.size()); size > 0)
        ::setxattr(path.c_str(), accessList, list.data(), size, 0);
    else
        ::removexattr(path.c_str(), accessList); // It may have inherited its folder's.
    // Another group gets no more than everyone had.
    const mode_t group = keepsGroup ? S_IRWXG : (old.st_mode & S_IRWXO) << 3;
    ::chmod(path.c_str(), old.st_mode & (S_IRWXU | group | S_IRWXO));
}

bool syncFolder(const std::string& path) {
    const Descriptor folder = openToRead(path);
    return folder && (::fsync(folder.number()) == 0 || errno == EINVAL || errno == ENOTSUP);
}

bool mayWrite(const std::string& path) {
    return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

std::optional<Descriptor> lockFolder(const std::string& path) {
    Descriptor folder = openToRead(path);
    if (folder && ::flock(folder.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return std::nullopt;
    return folder;
}

} // namespace tg::os
