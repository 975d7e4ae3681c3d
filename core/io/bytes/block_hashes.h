#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <vector>

namespace tg {

class Job;

/// What each block of a file held when it was first read. A write through a memory mapping moves neither
/// the file's size nor, as a rule, its time, so only the contents can tell of it. Thread-safe.
class BlockHashes {
public:
    explicit BlockHashes(int64_t fileSize);

    int64_t blockBytes() const { return m_blockBytes; }
    /// Whether `bytes` are what the block held before. True the first time.
    bool matches(int64_t block, std::span<const uint8_t> bytes);

    void noteRead(int64_t block, const Job& job);
    /// What `job` has read since the last call.
    std::vector<int64_t> takeReadBy(const Job& job);
    /// The blocks that have been read or, if they exceed `mostBytes`, an even sample that moves on each time.
    std::vector<int64_t> known(int64_t mostBytes);

private:
    int64_t m_blockBytes;
    std::mutex m_mutex;
    std::vector<uint64_t> m_hashes; ///< 0 for a block that has not been read.
    int64_t m_knownCount = 0;
    int64_t m_samples = 0;
    std::map<const Job*, std::set<int64_t>> m_readBy;
};

} // namespace tg
