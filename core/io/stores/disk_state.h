#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace tg {

class Job;

/// How a file, or all the files in a folder, stand on the disk.
struct DiskState {
    /// Differs once a file has been written to, replaced, added or removed.
    size_t digest = 0;
    std::chrono::system_clock::time_point lastChange;
};

/// Reads no contents. Nothing if there is no such path.
std::optional<DiskState> diskStateOf(const std::string& path, Job& job);

} // namespace tg
