#include "core/engine/stored_parts.h"

#include "core/engine/chunked_reader.h"

#include <algorithm>

namespace tg {
namespace {

/// The positions of the parts that a box meets.
Box partsMetBy(const std::vector<AxisCuts>& grid, const Box& box) {
    Box parts;
    for (size_t axis = 0; axis < box.size(); ++axis) {
        const int64_t first = grid[axis].partOf(box[axis].start);
        parts.push_back({first, 1, grid[axis].partOf(box[axis].at(box[axis].count - 1)) - first + 1});
    }
    return parts;
}

bool liesIn(const Index& position, const Box& parts) {
    return std::ranges::equal(position, parts, [](int64_t at, const Range& range) {
        return at >= range.start && at < range.start + range.count;
    });
}

struct PieceCutter {
    const std::vector<AxisCuts>& grid;
    const Box& box;
    const std::function<void(const Box&, bool)>& visit;

    void emit(const Box& parts, bool isAbsent) const {
        Box piece;
        for (size_t axis = 0; axis < box.size(); ++axis) {
            const int64_t begin = std::max(box[axis].start, grid[axis].begin(parts[axis].start));
            const int64_t end = std::min(box[axis].start + box[axis].count,
                                         grid[axis].begin(parts[axis].start + parts[axis].count));
            piece.push_back({begin, 1, end - begin});
        }
        visit(piece, isAbsent);
    }

    /// Peels off what lies around `stored`, and halves the rest until it is worth reading as it is.
    void cut(Box parts, std::span<const Index*> stored) const {
        if (stored.empty())
            return emit(parts, true);
        for (size_t axis = 0; axis < parts.size(); ++axis) {
            const auto [low, high] =
                std::ranges::minmax(stored, {}, [&](const Index* at) { return (*at)[axis]; });
            const int64_t begin = (*low)[axis];
            const int64_t end = (*high)[axis] + 1;
            const Range all = parts[axis];
            for (const Range margin :
                 {Range{all.start, 1, begin - all.start}, {end, 1, all.start + all.count - end}}) {
                parts[axis] = margin;
                if (margin.count > 0)
                    emit(parts, true);
            }
            parts[axis] = {begin, 1, end - begin};
        }
        if (elementCount(shapeOf(parts)) <= 2 * std::ssize(stored))
            return emit(parts, false);
        const size_t axis = std::ranges::max_element(parts, {}, &Range::count) - parts.begin();
        const Range all = parts[axis];
        const int64_t middle = all.start + all.count / 2;
        const auto later =
            std::ranges::partition(stored, [&](const Index* at) { return (*at)[axis] < middle; });
        parts[axis] = {all.start, 1, middle - all.start};
        cut(parts, stored.first(stored.size() - later.size()));
        parts[axis] = {middle, 1, all.start + all.count - middle};
        cut(parts, later);
    }
};

} // namespace

bool StoredParts::meet(const Box& box) const {
    const Box parts = partsMetBy(grid, box);
    const Shape counts = shapeOf(parts);
    for (int64_t number = 0, count = elementCount(counts); number < count; ++number) {
        Index position = unravel(number, counts);
        std::ranges::transform(position, parts, position.begin(), std::plus(), {}, &Range::start);
        if (std::ranges::binary_search(positions, position))
            return true;
    }
    return false;
}

std::optional<StoredParts> storedPartsOf(const Array& array, const Box& box, Job& job) {
    constexpr int64_t fewestChunks = 4096;
    // A listing is of the whole array, and a name in it costs about this part of a look at a chunk.
    constexpr int64_t smallestShare = 64;
    constexpr int64_t longestList = 1'000'000;
    const auto* layout = std::get_if<Chunked>(&array.layout);
    const auto* listed = layout ? layout->chunkAt.target<ListedChunks>() : nullptr;
    if (!listed || std::ranges::any_of(box, [](const Range& range) { return range.step != 1; }))
        return std::nullopt;
    const int64_t chunks = elementCount(gridShape(chunksIn(*layout, box)));
    if (chunks < fewestChunks || chunks < elementCount(gridShape(layout->grid)) / smallestShare)
        return std::nullopt;
    std::optional<StoredParts> parts = listed->list(std::min(chunks / 4, longestList), job);
    if (parts && layout->conversion)
        parts->fill = layout->conversion->apply(parts->fill);
    return parts;
}

void cutAroundStored(const StoredParts& parts, const Box& box,
                     const std::function<void(const Box&, bool)>& visit) {
    const Box met = partsMetBy(parts.grid, box);
    std::vector<const Index*> inside;
    for (const Index& position : parts.positions) {
        if (liesIn(position, met))
            inside.push_back(&position);
    }
    PieceCutter{parts.grid, box, visit}.cut(met, inside);
}

} // namespace tg
