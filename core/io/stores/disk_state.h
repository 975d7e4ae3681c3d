#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tg {

class Job;

/// How a file, or all the files in a folder, stand on the disk.
struct DiskState {
    /// Differs once a file has been written to, replaced, added or removed.
    size_t digest = 0;
    /// In a folder, a write to a file that may be a log shows here instead, and one to a plain log nowhere.
    size_t logsDigest = 0;
    std::chrono::system_clock::time_point lastChange;
    int64_t files = 0;
    /// The paths of the folders that were walked, and a digest of their own times.
    std::vector<std::string> folders;
    size_t foldersDigest = 0;
};

/// Whether the name says that it is a log, and no table. Lines that are added to it change no array.
bool isPlainLog(std::string_view key);

/// Reads no contents. Nothing if there is no such path.
std::optional<DiskState> diskStateOf(const std::string& path, Job& job);

/// Whether no file has been added to its folders, or removed or replaced there. That takes no look at the
/// files, and so misses one that is written in place.
bool hasSameNames(const DiskState& state, Job& job);

} // namespace tg
