#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

namespace tg {

class Job;

/// Of a file that has a writer, at one look. That takes a few milliseconds, and the next goes on elsewhere.
constexpr int64_t bytesComparedAtOnce = int64_t{32} << 20;

/// An open local file, as one who remembers its contents sees it.
class WatchedFile {
public:
    virtual ~WatchedFile() = default;

    /// Whether its path leads to another file now, its size or time has moved, or a read has found it
    /// changed.
    virtual bool isOutdated() const = 0;
    /// Throws Changed if a write in place has altered what was read of it. Only a file that has had a
    /// writer is read again to find out, and then at most `mostBytes` of it.
    virtual void requireSameBytes(int64_t mostBytes, Job& job) const = 0;
};

/// The local files that some work has read, so that its results can be checked against them later. It
/// keeps none of them open. Thread-safe.
class FilesRead {
public:
    /// While it lives, the files that `job` opens join `files`, as do any that it reads under a writer.
    class Recorder {
    public:
        Recorder(FilesRead& files, const Job& job);
        ~Recorder();
        Recorder(const Recorder&) = delete;
        Recorder& operator=(const Recorder&) = delete;

    private:
        friend class FilesRead;
        FilesRead& m_files;
        const Job& m_job;
    };

    /// For the files themselves.
    static void record(const std::weak_ptr<const WatchedFile>& file, const Job& job);

    /// Throws Changed unless all that was read of them stood in them at one moment.
    void requireSameBytes(Job& job) const;
    /// Throws Changed unless they are as they were read, going by at most `mostBytes` of each.
    void requireCurrent(Job& job, int64_t mostBytes = INT64_MAX) const;

private:
    void add(const std::weak_ptr<const WatchedFile>& file);
    std::vector<std::shared_ptr<const WatchedFile>> stillOpen() const;

    mutable std::mutex m_mutex;
    std::set<std::weak_ptr<const WatchedFile>, std::owner_less<>> m_files;
    size_t m_pruneAt = 64;
};

} // namespace tg
