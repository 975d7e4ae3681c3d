#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>

namespace tg {

/// The CRC-32 of bytes that are read in any order, so that checking them takes no pass of its own.
/// Thread-safe.
class RunningCrc {
public:
    struct Gap {
        int64_t offset = 0;
        int64_t length = 0;
    };

    /// Bytes that it has already are passed over.
    void add(int64_t offset, std::span<const uint8_t> bytes);
    /// The first run of bytes from `offset` up to `end` that it lacks.
    std::optional<Gap> firstGap(int64_t offset, int64_t end) const;
    /// Of the bytes from 0 up to the first gap.
    uint32_t value() const;

private:
    struct Piece {
        int64_t end = 0;
        uint32_t crc = 0;
    };

    std::optional<Gap> findGap(int64_t offset, int64_t end) const;
    void insert(const Gap& gap, uint32_t crc);

    mutable std::mutex m_mutex;
    std::map<int64_t, Piece> m_pieces; ///< By their offsets. No two touch.
};

} // namespace tg
