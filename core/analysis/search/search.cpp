#include "core/analysis/search/search.h"

#include "core/engine/missing_values.h"
#include "core/engine/sparse_reader.h"
#include "core/engine/tiles.h"
#include "core/work/job.h"

#include <algorithm>
#include <cstring>

namespace tg {
namespace {

/// Counts matches in blocks that come in any order and from any thread, and keeps the earliest.
class Collector {
public:
    Collector(const Condition& condition, int64_t limit) : m_condition(condition), m_limit(limit) {}

    /// `positionOf` places a value of the block in the box, and must keep the values' order.
    template <typename PositionOf> void add(const Block& block, const PositionOf& positionOf) {
        if (block.count() == 0)
            return;
        std::vector<int64_t> offsets;
        m_total += matchesIn(block, m_condition, positionOf(0) < m_cutoff ? m_limit : 0, offsets);
        if (!offsets.empty())
            keep(block, std::ssize(offsets),
                 [&](int64_t i) { return std::pair(positionOf(offsets[i]), offsets[i]); });
    }

    /// As `add`, for a block of `count` times the one value in `fill`.
    template <typename PositionOf>
    void addFill(const Block& fill, int64_t count, const PositionOf& positionOf) {
        std::vector<int64_t> none;
        if (matchesIn(fill, m_condition, 0, none) == 0)
            return;
        m_total += count;
        if (m_limit > 0)
            keep(fill, std::min(count, m_limit),
                 [&](int64_t i) { return std::pair(positionOf(i), int64_t{0}); });
    }

    Matches finish() {
        if (std::ssize(m_kept) > m_limit)
            trim();
        std::ranges::sort(m_kept, {}, &Match::position);
        return {m_total, std::move(m_kept)};
    }

private:
    /// `matchAt` gives a position in the box, which rises, and the offset of its value in `block`.
    template <typename MatchAt> void keep(const Block& block, int64_t count, const MatchAt& matchAt) {
        const int64_t size = dtypeSize(block.dtype);
        const std::scoped_lock lock(m_mutex);
        for (int64_t i = 0; i < count; ++i) {
            const auto [position, offset] = matchAt(i);
            if (position >= m_cutoff)
                break;
            Match& match = m_kept.emplace_back(Match{.position = position, .dtype = block.dtype});
            std::memcpy(match.stored.data(), block.data.data() + offset * size, size);
        }
        // Trimming takes a pass over all that is kept, so after the first time it waits for more.
        if (std::ssize(m_kept) / (m_cutoff == INT64_MAX ? 1 : 2) >= m_limit)
            trim();
    }

    void trim() {
        std::ranges::nth_element(m_kept, m_kept.begin() + m_limit - 1, {}, &Match::position);
        m_kept.resize(m_limit);
        m_cutoff = m_kept.back().position;
    }

    Condition m_condition;
    int64_t m_limit;
    std::atomic<int64_t> m_total{0};
    /// No match from here on can be among the earliest.
    std::atomic<int64_t> m_cutoff{INT64_MAX};
    std::mutex m_mutex;
    std::vector<Match> m_kept;
};

Matches searchTiles(const Array& array, const Box& box, const Condition& condition, int64_t limit, Job& job) {
    const Shape strides = rowMajorStrides(shapeOf(box));
    Collector collector(condition, limit);
    const auto positionsIn = [&](const Index& origin, const Shape& shape) {
        return [&](int64_t offset) {
            int64_t position = 0;
            for (size_t axis = limit > 0 ? strides.size() : 0; axis-- > 0;) {
                position += (origin[axis] + offset % shape[axis]) * strides[axis];
                offset /= shape[axis];
            }
            return position;
        };
    };
    if (array.items()) { // An item is one match, which its first matching value stands for.
        forEachItemRun(array, box[0], job, [&](const ItemRun& run) {
            for (int64_t i = 0; i < std::ssize(run.items); ++i) {
                std::vector<int64_t> first;
                const Block values = run.items[i] ? presentValuesOf(*run.items[i]) : Block();
                if (values.count() == 0 || matchesIn(values, condition, 1, first) == 0)
                    continue;
                const int64_t size = dtypeSize(values.dtype);
                collector.add({values.dtype, {1}, values.data.part(first[0] * size, size)},
                              [&](int64_t) { return run.first + i; });
            }
        });
        return collector.finish();
    }
    if (limit > 0 && array.validity) {
        forEachTileWithValidity(array, box, job, [&](const Tile& tile) {
            if (tile.block.validity.size() == 0)
                return collector.add(tile.block, positionsIn(tile.origin, tile.block.shape));
            std::vector<int64_t> present;
            for (int64_t i = 0, count = tile.block.count(); i < count; ++i) {
                if (!tile.block.isMissing(i))
                    present.push_back(i);
            }
            const auto positionOf = positionsIn(tile.origin, tile.block.shape);
            collector.add(presentValuesOf(tile.block), [&](int64_t i) { return positionOf(present[i]); });
        });
        return collector.finish();
    }
    forEachStoredTile(
        array, box, limit > 0 ? TileOrder::Any : TileOrder::Unplaced, job,
        [&](const Tile& tile) { collector.add(tile.block, positionsIn(tile.origin, tile.block.shape)); },
        [&](const FillTile& tile) {
            collector.addFill(tile.block, elementCount(tile.shape), positionsIn(tile.origin, tile.shape));
        });
    return collector.finish();
}

/// The total counts the fill too, if that matches; the matches are stored values only.
Matches searchSparse(const Array& array, const Box& box, const Condition& condition, int64_t limit,
                     Job& job) {
    const int64_t count = elementCount(shapeOf(box));
    job.expect(count);
    int64_t fill = count;
    Collector collector(condition, limit);
    forEachSparsePart(array, box, job, [&](const SparsePart& part) {
        fill -= std::ssize(part.positions);
        collector.add(part.values, [&](int64_t offset) { return part.positions[offset]; });
    });
    job.advance(count);
    Matches matches = collector.finish();
    matches.total += condition.holds(0) ? fill : 0;
    return matches;
}

/// The longest run of up to `most` positions from `from` on that is a box.
Box runAt(const Box& box, int64_t from, int64_t most) {
    const Shape strides = rowMajorStrides(shapeOf(box));
    const Index first = unravel(from, shapeOf(box));
    Box run = box;
    for (size_t axis = 0; axis < box.size(); ++axis) {
        const bool isLast = from % strides[axis] == 0 && strides[axis] <= most;
        const int64_t count = isLast ? std::min(most / strides[axis], box[axis].count - first[axis]) : 1;
        run[axis] = box[axis].part(first[axis], count);
        if (isLast)
            break;
    }
    return run;
}

bool holdsNumbers(const Array& array) {
    if (array.problem() || array.table())
        within(array.place(), [&] { requireRegular(array); });
    return array.dtype != DType::String;
}

} // namespace

Block Match::value() const {
    Block block = Block::allocate(dtype, {});
    std::memcpy(block.data.writable().data(), stored.data(), block.data.size());
    return block;
}

Index Match::indexIn(const Box& box) const {
    Index index = unravel(position, shapeOf(box));
    for (size_t axis = 0; axis < box.size(); ++axis)
        index[axis] = box[axis].at(index[axis]);
    return index;
}

std::optional<int64_t> recordAt(const Array& array, const Index& index, Job& job) {
    if (array.axes.empty() || !array.axes[0].isOfRecords)
        return std::nullopt;
    return readUnverified(*array.axes[0].coordinates, {Range::only(index[0])}, job).values<int64_t>()[0];
}

Matches findMatches(const Array& array, const Box& box, const Condition& condition, int64_t limit, Job& job) {
    if (!holdsNumbers(array))
        return {};
    if (!array.sparse())
        return searchTiles(array, box, condition, limit, job);
    if (!condition.holds(0))
        return searchSparse(array, box, condition, limit, job);
    return {searchSparse(array, box, condition, 0, job).total,
            matchesFrom(array, box, condition, 0, limit, job)};
}

std::vector<Match> matchesFrom(const Array& array, const Box& box, const Condition& condition, int64_t from,
                               int64_t limit, Job& job) {
    const int64_t count = holdsNumbers(array) ? elementCount(shapeOf(box)) : 0;
    // A fill that matches is expanded, but only as far as the matches that were asked for.
    const bool skipsFill = array.sparse() && !condition.holds(0);
    std::vector<Match> matches;
    int64_t stride = skipsFill ? count : std::max<int64_t>(limit, 1 << 16);
    while (from < count && std::ssize(matches) < limit) {
        const Box run = runAt(box, from, stride);
        const auto search = skipsFill ? searchSparse : searchTiles;
        for (Match& match : search(array, run, condition, limit - std::ssize(matches), job).first) {
            match.position += from;
            matches.push_back(match);
        }
        const int64_t length = elementCount(shapeOf(run));
        from += length;
        // Runs grow, as one that goes against the order of storage passes over all of it.
        stride = std::max(stride, length > count / 4 ? count : 4 * length);
    }
    return matches;
}

std::optional<Match> matchBefore(const Array& array, const Box& box, const Condition& condition, int64_t end,
                                 Job& job) {
    const int64_t count = elementCount(shapeOf(box));
    Box reversed = box;
    for (Range& range : reversed)
        range = range.part(range.count - 1, range.count, -1);
    std::vector<Match> matches = matchesFrom(array, reversed, condition, count - end, 1, job);
    if (matches.empty())
        return std::nullopt;
    matches.front().position = count - 1 - matches.front().position;
    return matches.front();
}

} // namespace tg
