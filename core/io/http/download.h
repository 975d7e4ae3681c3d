#pragma once

#include "core/base/location.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tg {

class Job;

struct RetryPolicy {
    /// How long a server may send nothing.
    std::chrono::milliseconds stall{20'000};
    /// Before the second round over the mirrors. It doubles for each further one.
    std::chrono::milliseconds firstPause{500};
    /// Rounds in a row that may fail without getting further into the file.
    int rounds = 4;
};

struct TransferProgress {
    int64_t bytes = 0; ///< With those of an earlier run.
    int64_t total = 0; ///< 0 while unknown.
    int64_t bytesPerSecond = 0;
};

struct Download {
    /// Where the same file can be had, best first.
    std::vector<Location> urls;
    std::string path;
    /// Keeps an endless answer from filling the disk.
    int64_t mostBytes = INT64_MAX;
    /// Whether the file at the given path is the one that is wanted.
    std::function<bool(const std::string&)> isRight;
    /// Is given the right file. It may make the one at `path` from it, and then says so.
    std::function<bool(const std::string&)> converts = [](const std::string&) { return false; };
    std::function<void(const TransferProgress&)> report = [](const TransferProgress&) {};
    RetryPolicy retry;
};

/// The hidden file beside `path` that holds an unfinished download, for any later run to go on with.
std::string partialPath(const std::string& path);

/// Gives the file its name once it is whole and right, and says which URL served it. It blocks the
/// calling thread. The caller keeps other processes away from `path`.
size_t download(const Download& request, Job& job);

} // namespace tg
