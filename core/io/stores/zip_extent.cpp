// The records' fields are those of PKWARE's APPNOTE.TXT, sections 4.3.12 to 4.3.16.
#include "core/io/stores/zip_extent.h"

#include <QtEndian>

namespace tg {
namespace {

constexpr std::string_view endMagic = "PK\5\6";
constexpr int64_t endBytes = 22;
constexpr int64_t entryBytes = 46;
/// ZIP64's own end record and the locator that follows it.
constexpr int64_t zip64Bytes = 56 + 20;

} // namespace

ZipExtent findLastZip(const ByteSource& file, Job& job) {
    const int64_t size = file.size(job);
    const ZipExtent whole{0, 0, size};
    const int64_t tailOffset = std::max<int64_t>(0, size - endBytes - UINT16_MAX);
    const std::string tail = file.peek(tailOffset, size - tailOffset, job);
    const size_t at = std::ssize(tail) < endBytes ? tail.npos : tail.rfind(endMagic, tail.size() - endBytes);
    if (at == tail.npos)
        return whole;

    int64_t directoryEnd = tailOffset + static_cast<int64_t>(at);
    uint64_t directoryBytes = qFromLittleEndian<quint32>(&tail[at + 12]);
    uint64_t statedOffset = qFromLittleEndian<quint32>(&tail[at + 16]);
    if (at >= zip64Bytes && tail.substr(at - zip64Bytes, 4) == "PK\6\6") {
        directoryEnd -= zip64Bytes;
        directoryBytes = qFromLittleEndian<quint64>(&tail[at - zip64Bytes + 40]);
        statedOffset = qFromLittleEndian<quint64>(&tail[at - zip64Bytes + 48]);
    }
    if (directoryBytes > static_cast<uint64_t>(directoryEnd) || statedOffset > directoryEnd - directoryBytes)
        return whole;
    const auto directory = static_cast<int64_t>(directoryEnd - directoryBytes);
    const std::string entry = file.peek(directory, entryBytes, job);
    if (std::ssize(entry) < entryBytes || !entry.starts_with("PK\1\2"))
        return whole;

    ZipExtent extent{directory - static_cast<int64_t>(statedOffset), 0, size};
    // Whether its offsets count from there or not, its first member follows the earlier archive's end.
    const int64_t first = extent.origin + qFromLittleEndian<quint32>(&entry[42]);
    const bool followsArchive =
        first >= endBytes && first < directory && file.peek(first - endBytes, 4, job) == endMagic;
    extent.begin = followsArchive ? first : extent.origin;
    const size_t end = at + endBytes + qFromLittleEndian<quint16>(&tail[at + 20]);
    if (tail.find_first_not_of('\0', end) != tail.npos)
        extent.end = tailOffset + static_cast<int64_t>(end);
    // A file that is cut short may end with a member that is an archive itself.
    return extent.origin > 0 && !followsArchive && extent.end < size ? whole : extent;
}

} // namespace tg
