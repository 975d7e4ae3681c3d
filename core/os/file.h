#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>

// Only the files in this folder call POSIX or Linux. Where a call fails, `errno` has the cause.
namespace tg::os {

/// Owns a file descriptor, or none.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : m_number(number) {}
    Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    explicit operator bool() const { return m_number >= 0; }
    int number() const { return m_number; }

private:
    int m_number;
};

/// A file's device and inode number, which are the same under all of its names.
using FileIdentity = std::pair<uint64_t, uint64_t>;

struct FileStatus {
    FileIdentity identity;
    bool isRegular = false;
    bool isFolder = false;
    int64_t size = 0;
    /// Its permissions, owner, group and number of links.
    std::array<uint64_t, 4> attributes{};
    /// Its mtime, which a program may set.
    std::chrono::system_clock::time_point written;
    /// Its ctime, which no program can set, and which a rename moves too.
    std::chrono::system_clock::time_point touched;
};

std::optional<FileStatus> statusOf(int descriptor);
std::optional<FileStatus> statusOf(const std::string& path);

/// Visits the names in a folder, in no order, several times as fast as a directory_iterator would.
bool forEachNameIn(const std::string& folder, const std::function<void(std::string_view)>& visit);

/// Does not wait, even for a named pipe.
Descriptor openToRead(const std::string& path);
/// These give the count of bytes moved, which may be short, or -1.
int64_t readAt(int descriptor, int64_t offset, std::span<std::byte> out);
int64_t writeAt(int descriptor, int64_t offset, std::string_view bytes);

/// Whether a process has the file open or mapped for writing. Where the system will not say, as of
/// another user's file or one on a network share, it is whether the file changed in the last minute.
bool mayHaveWriter(int descriptor);
/// Whether it lies in tmpfs, where a write through a mapping need never move its time.
bool liesInMemory(int descriptor);

/// Whether any process holds an exclusive lock on the file. It takes no lock to find out, as that
/// could make a writer fail that comes at the same moment.
bool isLockedByWriter(int descriptor);

} // namespace tg::os
