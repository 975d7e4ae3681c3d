#include "core/io/bytes/block_hashes.h"

#include "core/base/limits.h"

#include <xxhash.h>

#include <algorithm>

namespace tg {
namespace {

/// A small block spares a small read, and this many keep the table within 8 MiB.
constexpr int64_t smallestBlock = 16 * KiB;
constexpr int64_t mostBlocks = 1 << 20;

} // namespace

BlockHashes::BlockHashes(int64_t fileSize)
    : m_blockBytes((fileSize / mostBlocks / smallestBlock + 1) * smallestBlock),
      m_hashes(fileSize / m_blockBytes + 1) {}

bool BlockHashes::matches(int64_t block, std::span<const uint8_t> bytes) {
    const uint64_t hash = XXH3_64bits(bytes.data(), bytes.size()) | 1;
    const std::scoped_lock lock(m_mutex);
    if (m_hashes[block] == 0) {
        m_hashes[block] = hash;
        ++m_knownCount;
    }
    return m_hashes[block] == hash;
}

void BlockHashes::noteRead(int64_t block, const Job& job) {
    const std::scoped_lock lock(m_mutex);
    m_readBy[&job].insert(block);
}

std::vector<int64_t> BlockHashes::takeReadBy(const Job& job) {
    const std::scoped_lock lock(m_mutex);
    const auto read = m_readBy.extract(&job);
    return read ? std::vector(read.mapped().begin(), read.mapped().end()) : std::vector<int64_t>();
}

std::vector<int64_t> BlockHashes::known(int64_t mostBytes) {
    const std::scoped_lock lock(m_mutex);
    const int64_t step = (m_knownCount - 1) / std::max<int64_t>(1, mostBytes / m_blockBytes) + 1;
    std::vector<int64_t> blocks;
    for (int64_t block = 0, number = m_samples++; block < std::ssize(m_hashes); ++block) {
        if (m_hashes[block] != 0 && number++ % step == 0)
            blocks.push_back(block);
    }
    return blocks;
}

} // namespace tg
