#include "core/formats/vineyard/objects.h"

#include "core/formats/vineyard/client/remote_blob.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg::vineyard {
namespace {

/// The way to one partition's values.
class Part {
public:
    Part(Tensor tensor, const ClusterPtr& cluster, uint64_t array) : m_tensor(std::move(tensor)) {
        for (const BlobClaim& claim : m_tensor.blobs) {
            Blob& blob = m_blobs.emplace_back();
            if (claim.id == emptyBlob)
                blob.atHand = memorySource({});
            else if (cluster->sharesMemoryWith(claim.instance))
                blob.atHand = cluster->map(claim);
            else
                blob.remote = std::make_unique<RemoteBlob>(cluster, claim, array);
        }
    }

    bool isRemote() const {
        return std::ranges::any_of(m_blobs, [](const Blob& blob) { return blob.remote != nullptr; });
    }
    int64_t remoteBytes() const { return isRemote() ? m_tensor.bytes : 0; }

    /// For a part that is not remote.
    Array mapped() const {
        return over([](const Blob& blob) { return blob.atHand; });
    }
    Array load(int64_t neededAtOnce, Job& job) const {
        return over([&](const Blob& blob) {
            return blob.remote ? blob.remote->bytes(neededAtOnce, job) : blob.atHand;
        });
    }

private:
    struct Blob {
        ByteSourcePtr atHand;
        std::unique_ptr<RemoteBlob> remote;
    };

    Array over(const std::function<ByteSourcePtr(const Blob&)>& sourceOf) const {
        std::vector<ByteSourcePtr> sources(m_blobs.size());
        std::ranges::transform(m_blobs, sources.begin(), sourceOf);
        return m_tensor.over(sources, m_cacheOwner);
    }

    Tensor m_tensor;
    std::vector<Blob> m_blobs;
    CacheOwner m_cacheOwner;
};

struct Parts {
    std::vector<AxisCuts> grid;
    std::vector<Part> parts;
    int64_t totalBytes = 0;
    int64_t largestBytes = 0;
    /// A stream in row-major order goes to and fro between the partitions that share their rows. If
    /// those do not fit in memory together they are spooled, or each tile would fetch them again.
    int64_t neededAtOnce = 0;

    void measure() {
        const size_t inOneRow = grid.empty() ? 1 : parts.size() / std::max<int64_t>(1, grid.front().parts());
        int64_t row = 0;
        for (size_t i = 0; i < parts.size(); ++i) {
            const int64_t bytes = parts[i].remoteBytes();
            totalBytes = checkedAdd(totalBytes, bytes);
            largestBytes = std::max(largestBytes, bytes);
            row = (i % std::max<size_t>(1, inOneRow) == 0 ? 0 : row) + bytes;
            neededAtOnce = std::max(neededAtOnce, row);
        }
    }

    const Part& at(const Index& position) const {
        int64_t number = 0;
        for (size_t axis = 0; axis < grid.size(); ++axis)
            number = number * grid[axis].parts() + position[axis];
        return parts.at(number);
    }

    /// Fetches, side by side, as many of the partitions that `box` touches as will stay.
    void prefetch(const Box& box, Job& job) const {
        std::vector<AxisCuts> touched;
        for (size_t axis = 0; axis < grid.size(); ++axis)
            touched.push_back(grid[axis].seenThrough(box[axis]));
        int64_t room = neededAtOnce > memoryForBlobs(job) ? totalBytes : memoryForBlobs(job);
        std::vector<Index> wanted;
        for (int64_t cell = 0, cells = elementCount(gridShape(touched)); cell < cells && room >= 0; ++cell) {
            Index position;
            for (const Range& range : cellOf(touched, cell, box).box)
                position.push_back(grid[position.size()].partOf(range.start));
            if (at(position).isRemote() && (room -= at(position).remoteBytes()) >= 0)
                wanted.push_back(position);
        }
        const auto fetch = [&](int64_t i) {
            within("chunk " + formatIndex(wanted[i]), [&] { at(wanted[i]).load(neededAtOnce, job); });
        };
        job.forEach(std::ssize(wanted), fetch, Workload::Waiting);
    }

    std::string warning(const Job& job) const {
        if (totalBytes <= memoryForBlobs(job))
            return {};
        const std::string cost =
            parts.size() == 1
                ? fmt::format("showing any of this tensor fetches all {}", formatBytes(totalBytes))
                : fmt::format("each partition that is shown is fetched: up to {} each, and {} in all",
                              formatBytes(largestBytes), formatBytes(totalBytes));
        const bool isSpooled = neededAtOnce > memoryForBlobs(job);
        return fmt::format(
            "Vineyard sends only whole blobs, so {}.{}", cost,
            isSpooled ? fmt::format(" They will be kept on disk, in {}.", printable(Spool::folder())) : "");
    }
};

} // namespace

Array valuesOf(const Partitions& partitions, const ClusterPtr& cluster, const Job& job) {
    Chunked layout{.grid = partitions.grid};
    const auto all = std::make_shared<Parts>(Parts{.grid = partitions.grid});
    for (const Tensor& tensor : partitions.tensors)
        all->parts.emplace_back(tensor, cluster, layout.cacheOwner.serial());
    layout.remote = std::ranges::any_of(all->parts, &Part::isRemote);
    if (all->parts.size() == 1 && !layout.remote)
        return all->parts.front().mapped();

    all->measure();
    layout.chunkAt = [all](const Index& position, Job& reader) -> Chunk {
        return std::make_shared<const Array>(all->at(position).load(all->neededAtOnce, reader));
    };
    if (layout.remote)
        layout.prefetch = [all](const Box& box, Job& reader) { all->prefetch(box, reader); };
    return {.dtype = partitions.dtype,
            .shape = partitions.shape,
            .layout = std::move(layout),
            .readWarning = all->warning(job)};
}

} // namespace tg::vineyard
