#include "core/io/bytes/running_crc.h"

#include <libdeflate.h>
#include <zlib.h>

namespace tg {

void RunningCrc::add(int64_t offset, std::span<const uint8_t> bytes) {
    const int64_t end = offset + std::ssize(bytes);
    for (auto gap = firstGap(offset, end); gap; gap = firstGap(gap->offset + gap->length, end))
        insert(*gap, libdeflate_crc32(0, bytes.data() + (gap->offset - offset), gap->length));
}

std::optional<RunningCrc::Gap> RunningCrc::firstGap(int64_t offset, int64_t end) const {
    const std::scoped_lock lock(m_mutex);
    return findGap(offset, end);
}

uint32_t RunningCrc::value() const {
    const std::scoped_lock lock(m_mutex);
    const auto first = m_pieces.find(0);
    return first != m_pieces.end() ? first->second.crc : 0;
}

std::optional<RunningCrc::Gap> RunningCrc::findGap(int64_t offset, int64_t end) const {
    const auto next = m_pieces.upper_bound(offset);
    if (next != m_pieces.begin())
        offset = std::max(offset, std::prev(next)->second.end);
    if (next != m_pieces.end())
        end = std::min(end, next->first);
    return offset < end ? std::optional(Gap{offset, end - offset}) : std::nullopt;
}

void RunningCrc::insert(const Gap& gap, uint32_t crc) {
    constexpr size_t mostPieces = 4096;
    const std::scoped_lock lock(m_mutex);
    const int64_t end = gap.offset + gap.length;
    // Another thread may have read some of the same bytes meanwhile.
    if (const std::optional<Gap> still = findGap(gap.offset, end); !still || still->length != gap.length)
        return;
    auto piece = m_pieces.emplace(gap.offset, Piece{end, crc}).first;
    const auto joinsNext = [this](auto first) {
        const auto next = std::next(first);
        if (next == m_pieces.end() || next->first != first->second.end)
            return false;
        const uLong joined =
            crc32_combine(first->second.crc, next->second.crc, next->second.end - next->first);
        first->second = {next->second.end, static_cast<uint32_t>(joined)};
        m_pieces.erase(next);
        return true;
    };
    const bool hasJoined = joinsNext(piece);
    if (piece != m_pieces.begin() && joinsNext(std::prev(piece)))
        return;
    if (!hasJoined && gap.offset > 0 && m_pieces.size() > mostPieces)
        m_pieces.erase(piece);
}

} // namespace tg
