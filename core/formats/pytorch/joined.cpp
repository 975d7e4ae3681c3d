#include "core/formats/collection/collection.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QtEndian>

namespace tg::pytorch {
namespace {

constexpr std::string_view endMagic = "PK\5\6";
constexpr int64_t endBytes = 22;
/// Zip64's own end record and its locator, which come before the usual one.
constexpr int64_t zip64Bytes = 76;

/// PyTorch aligns each member with an extra field of its own.
bool isWrittenByTorch(std::string_view head) {
    constexpr size_t headerBytes = 30;
    if (head.size() < headerBytes)
        return false;
    const size_t extra = headerBytes + qFromLittleEndian<quint16>(&head[26]);
    return extra < head.size() && head.substr(extra).starts_with("FB");
}

/// Where the zip that ends at `end` begins, going by the size and offset of its directory.
std::optional<int64_t> startOfZip(const ByteSource& file, int64_t end, Job& job) {
    if (end < zip64Bytes + endBytes)
        return std::nullopt;
    const std::string tail = file.peek(end - zip64Bytes - endBytes, zip64Bytes + endBytes, job);
    if (std::ssize(tail) < zip64Bytes + endBytes || !tail.substr(zip64Bytes).starts_with(endMagic))
        return std::nullopt;
    const bool is64 = tail.starts_with("PK\6\6");
    const uint64_t size =
        is64 ? qFromLittleEndian<quint64>(&tail[40]) : qFromLittleEndian<quint32>(&tail[zip64Bytes + 12]);
    const uint64_t offset =
        is64 ? qFromLittleEndian<quint64>(&tail[48]) : qFromLittleEndian<quint32>(&tail[zip64Bytes + 16]);
    const auto before = static_cast<uint64_t>(end - endBytes - (is64 ? zip64Bytes : 0));
    if (size > before || offset > before - size)
        return std::nullopt;
    return static_cast<int64_t>(before - size - offset);
}

/// From 0 to the end of the last whole zip. Empty unless zips fill all that.
std::vector<int64_t> boundsOfZips(const ByteSource& file, Job& job) {
    int64_t end = file.size(job);
    std::optional<int64_t> start = startOfZip(file, end, job);
    if (!start) { // As far back as any reader of zips looks.
        const int64_t from = std::max<int64_t>(0, end - 66 * KiB);
        const size_t last = file.peek(from, end - from, job).rfind(endMagic);
        if (last == std::string::npos)
            return {};
        end = from + static_cast<int64_t>(last) + endBytes;
        start = startOfZip(file, end, job);
    }
    std::vector<int64_t> bounds{end};
    for (; start; start = startOfZip(file, *start, job)) {
        job.checkCancelled();
        bounds.push_back(*start);
    }
    return bounds.back() == 0 ? std::vector(bounds.rbegin(), bounds.rend()) : std::vector<int64_t>();
}

} // namespace

SourcePtr openIfJoined(const Input& input, Job& job) {
    const ByteSourcePtr& file = input.file.bytes;
    std::vector<int64_t> bounds =
        isWrittenByTorch(input.head) ? boundsOfZips(*file, job) : std::vector<int64_t>();
    if (bounds.empty())
        return nullptr;
    if (bounds.back() < file->size(job))
        bounds.push_back(file->size(job));
    if (bounds.size() == 2)
        return nullptr;
    Listing listing{.format = "pytorch"};
    for (size_t number = 1; number < bounds.size(); ++number) {
        const int64_t offset = bounds[number - 1];
        const int64_t size = bounds[number] - offset;
        if (std::optional<Listing> save = listEmbedded(rangeOf(file, offset, size), input.depth, job))
            append(listing,
                   number == 1 ? std::move(*save) : named(std::move(*save), fmt::format("#{}", number)));
        else
            listing.problems.emplace_back(
                ErrorKind::Damaged,
                fmt::format("{} after the end of the checkpoint cannot be read", formatCount(size, "byte")));
    }
    return listedSource(std::move(listing));
}

} // namespace tg::pytorch
