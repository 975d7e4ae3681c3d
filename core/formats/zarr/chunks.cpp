#include "core/formats/zarr/chunks.h"

#include "core/engine/strided_reader.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <QCache>

#include <algorithm>
#include <numeric>

namespace tg::zarr {

/// The shards used last. An index stays with the very file that it was read from, which the chunk cache
/// could not hold.
class OpenShards {
public:
    std::optional<Chunks::Shard> find(const ChunkKey& key) {
        const std::scoped_lock lock(m_mutex);
        const Chunks::Shard* shard = m_shards.object({key.owner, key.number});
        return shard ? std::optional(*shard) : std::nullopt;
    }

    void keep(const ChunkKey& key, const Chunks::Shard& shard) {
        const int64_t held = shard.bytes && shard.bytes->hints().inMemory ? shard.bytes->sizeBound() : 0;
        const std::scoped_lock lock(m_mutex);
        m_shards.insert({key.owner, key.number}, new Chunks::Shard(shard),
                        std::clamp(shard.index.memoryBytes() + held, capacity / mostFiles, capacity / 2));
    }

private:
    static constexpr int64_t capacity = 32 * MiB;
    static constexpr int64_t mostFiles = 256;
    std::mutex m_mutex;
    QCache<std::pair<uint64_t, int64_t>, Chunks::Shard> m_shards{capacity};
};

StoreContext::StoreContext(StorePtr files, bool remote)
    : store(std::move(files)), isRemote(remote), shards(std::make_shared<OpenShards>()) {}

Chunks::Chunks(StoreContext context, const Node& array, Shape shape, Pipeline pipeline)
    : m_context(std::move(context)), m_files(m_context.store, array), m_shape(std::move(shape)),
      m_pipeline(std::move(pipeline)), m_cacheOwners(m_pipeline.shardings.size()) {}

Shape Chunks::gridAt(size_t level) const {
    Shape grid(m_shape.size());
    std::ranges::transform(m_shape, m_pipeline.shapeAt(level), grid.begin(), divideUp);
    for (const auto& [axis, cuts] : m_pipeline.uneven) {
        if (level == 0 && m_shape[axis] > 0)
            grid[axis] = cuts.parts();
    }
    return grid;
}

Packing Chunks::packingAt(const Index& position) const {
    Packing packing = m_pipeline.chunk;
    if (areUneven())
        packing.shape = m_pipeline.shapeOfFile(position);
    return packing;
}

Box Chunks::roomIn(size_t level, const Index& position) const {
    Box room;
    for (size_t axis = 0; axis < position.size(); ++axis) {
        const int64_t each = m_pipeline.shardings[level].index.shape[axis];
        const int64_t inner = m_pipeline.shapeAt(level + 1)[axis];
        const auto uneven = level == 0 ? m_pipeline.uneven.find(axis) : m_pipeline.uneven.end();
        if (uneven == m_pipeline.uneven.end()) {
            room.push_back({position[axis] * each, 1, each});
        } else {
            const int64_t first = uneven->second.begin(position[axis]) / inner;
            room.push_back({first, 1, uneven->second.end(position[axis]) / inner - first});
        }
    }
    return room;
}

int64_t Chunks::numberAt(size_t level, const Index& position) const {
    return std::inner_product(position.begin(), position.end(), rowMajorStrides(gridAt(level)).begin(),
                              int64_t{0});
}

Chunks::Shard Chunks::readShard(size_t level, const Index& position, Job& job) const {
    const Sharding& sharding = m_pipeline.shardings[level];
    ByteSourcePtr bytes = openAt(level, position, job);
    if (!bytes)
        return {};
    const int64_t storedBytes = bytes->size(job);
    if (level == 0 && storedBytes <= 16 * MiB && !isRemote()) // A zip's checksum covers the whole shard.
        bytes->verify(job);
    if (!sharding.shard.codecs.empty()) {
        requireChunkLimit(storedBytes);
        bytes = memorySource(sharding.shard.decode(bytes->fetch(0, storedBytes, job), std::nullopt));
    }
    Packing index = sharding.index;
    std::ranges::copy(shapeOf(roomIn(level, position)), index.shape.begin());
    const int64_t indexBytes = indexBytesOf(index);
    bytes->require(0, indexBytes, "its index");
    const int64_t offset = sharding.isIndexFirst ? 0 : bytes->size(job) - indexBytes;
    constexpr int64_t width = sizeof(uint64_t);
    const Bytes numbers = within("its index", [&] {
        return index.decode(bytes->fetch(offset, indexBytes, job), elementCount(index.shape) * width);
    });
    const Strided layout{memorySource(numbers), 0, index.strides(width), width,
                         index.isBigEndian ? Encoding::BigEndian : Encoding::LittleEndian};
    return {bytes, readStrided(DType::Int64, layout, wholeBox(index.shape), job)};
}

Chunks::Shard Chunks::shardAt(size_t level, const Index& position, Job& job) const {
    const ChunkKey key{m_cacheOwners[level], numberAt(level, position)};
    OpenShards& shards = *m_context.shards;
    std::optional<Shard> shard = shards.find(key);
    const auto load = [&] {
        shard = within("shard " + (level == 0 ? inQuotes(m_files.keyOf(position)) : formatIndex(position)),
                       [&] { return readShard(level, position, job); });
        shards.keep(key, *shard);
        return Block();
    };
    // The chunk cache lets one worker read the index while the others that want it wait.
    if (!shard)
        job.runtime().cache().get(key, 0, job, load);
    if (!shard && !(shard = shards.find(key)))
        load();
    return *shard;
}

ByteSourcePtr Chunks::openAt(size_t level, const Index& position, Job& job) const {
    if (level == 0)
        return m_files.open(position, job);
    Index outer = position;
    for (size_t axis = 0; axis < position.size(); ++axis) {
        const auto uneven = level == 1 ? m_pipeline.uneven.find(axis) : m_pipeline.uneven.end();
        outer[axis] = uneven != m_pipeline.uneven.end()
                          ? uneven->second.partOf(position[axis] * m_pipeline.shapeAt(level)[axis])
                          : position[axis] / m_pipeline.shardings[level - 1].index.shape[axis];
    }
    const Box room = roomIn(level - 1, outer);
    int64_t entry = 0;
    for (size_t axis = 0; axis < position.size(); ++axis)
        entry = entry * room[axis].count + position[axis] - room[axis].start;
    const Shard shard = shardAt(level - 1, outer, job);
    if (!shard.bytes)
        return nullptr;
    const std::span<const int64_t> place = shard.index.values<int64_t>().subspan(2 * entry, 2);
    return place[0] == -1 && place[1] == -1 ? nullptr : rangeOf(shard.bytes, place[0], place[1]);
}

std::optional<Bytes> Chunks::read(const Index& position, Job& job) const {
    if (m_pipeline.shardings.empty())
        return m_files.read(position, job);
    const ByteSourcePtr stored = open(position, job);
    if (!stored)
        return std::nullopt;
    requireChunkLimit(stored->sizeBound());
    return stored->fetch(0, stored->sizeBound(), job);
}

int64_t Chunks::countInside(size_t level, const Index& position, Job& job) const {
    if (level == m_pipeline.shardings.size())
        return 1;
    Shape counts = gridAt(level + 1);
    const Box room = roomIn(level, position);
    Index first(room.size());
    for (size_t axis = 0; axis < counts.size(); ++axis) {
        first[axis] = room[axis].start;
        counts[axis] = std::min(room[axis].count, counts[axis] - first[axis]);
    }
    int64_t found = 0;
    for (int64_t number = 0, all = elementCount(counts); number < all; ++number) {
        job.checkCancelled();
        Index inner = unravel(number, counts);
        std::ranges::transform(inner, first, inner.begin(), std::plus());
        found += openAt(level + 1, inner, job) ? countInside(level + 1, inner, job) : 0;
    }
    return found;
}

std::optional<StoredParts> Chunks::list(int64_t most, Job& job) const {
    std::optional<std::vector<Index>> files = m_files.everStored(gridAt(0), most, job);
    if (!files)
        return std::nullopt;
    StoredParts parts{.positions = std::move(*files)};
    for (size_t axis = 0; axis < m_shape.size(); ++axis)
        parts.grid.push_back(m_pipeline.cutsAt(0, axis, m_shape[axis]));
    return parts;
}

Attributes Chunks::survey(Job& job) const {
    const auto absent = [](int64_t stored, const Shape& grid) {
        return ItemCount{elementCount(grid) - stored, elementCount(grid)};
    };
    const std::optional<std::vector<Index>> files = m_files.stored(gridAt(0), job);
    if (!files)
        return {{"absent chunks", "unknown, as the server does not list them"}};
    int64_t stored = 0;
    for (const Index& position : *files)
        stored += countInside(0, position, job);
    Attributes facts{{"absent chunks", absent(stored, grid())}};
    if (!m_pipeline.shardings.empty())
        facts.emplace_back("absent shards", absent(std::ssize(*files), gridAt(0)));
    return facts;
}

} // namespace tg::zarr
