#include "core/engine/stacking.h"

#include "core/engine/chunked_reader.h"
#include "core/engine/concatenation.h"
#include "core/engine/missing_values.h"
#include "core/engine/region.h"
#include "core/engine/stored_parts.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

Block oneValue(DType dtype, uint8_t byte) {
    if (dtype == DType::String)
        return Block::ofStrings({1}, std::array{std::string_view()});
    Block value = Block::allocate(dtype, {1});
    std::ranges::fill(value.writable<uint8_t>(), byte);
    return value;
}

Box withoutFirstAxis(const Box& box) {
    return {box.begin() + 1, box.end()};
}

SparseEntries withZeroIndex(const SparseEntries& entries) {
    const int64_t count = entries.indices.shape[0];
    const int64_t rank = entries.indices.shape[1];
    Block indices = Block::allocate(DType::Int64, {count, rank + 1});
    auto next = indices.writable<int64_t>().begin();
    for (int64_t entry = 0; entry < count; ++entry) {
        *next++ = 0;
        next = std::ranges::copy(entries.indices.values<int64_t>().subspan(entry * rank, rank), next).out;
    }
    return {indices, entries.values};
}

std::optional<StoredParts> withFirstAxis(std::optional<StoredParts> parts) {
    if (!parts)
        return parts;
    parts->grid.insert(parts->grid.begin(), AxisCuts::every(1, 1));
    for (Index& position : parts->positions)
        position.insert(position.begin(), 0);
    return parts;
}

/// The stored values of `part` below an axis of length 1. Their chunks keep their place in the cache.
ArrayPtr withFirstAxis(const ArrayPtr& part) {
    Array result{.name = part->name, .dtype = part->dtype, .shape = part->shape};
    result.shape.insert(result.shape.begin(), 1);
    if (const auto* strided = std::get_if<Strided>(&part->layout)) {
        Strided layout = *strided;
        layout.strides.insert(layout.strides.begin(), 0);
        result.layout = std::move(layout);
    } else if (const auto* chunked = std::get_if<Chunked>(&part->layout)) {
        Chunked layout{chunked->grid, {}, chunked->remote, {}, chunked->cacheOwner, chunked->conversion};
        layout.grid.insert(layout.grid.begin(), AxisCuts::every(1, 1));
        layout.chunkAt = [part, chunked](const Index& at, Job& job) -> Chunk {
            Chunk chunk = chunked->chunkAt({at.begin() + 1, at.end()}, job);
            const auto* nested = std::get_if<ArrayPtr>(&chunk);
            return nested ? Chunk(withFirstAxis(*nested)) : chunk;
        };
        if (const auto* listed = chunked->chunkAt.target<ListedChunks>())
            layout.chunkAt = ListedChunks{layout.chunkAt, [part, listed](int64_t most, Job& job) {
                                              return withFirstAxis(listed->list(most, job));
                                          }};
        if (chunked->prefetch)
            layout.prefetch = [part, chunked](const Box& box, Job& job) {
                chunked->prefetch(withoutFirstAxis(box), job);
            };
        result.layout = std::move(layout);
    } else if (part->sparse()) {
        const auto forEachPart = [part](const Box& box, Job& job,
                                        const std::function<void(const SparseEntries&)>& visit) {
            part->sparse()->forEachPart(withoutFirstAxis(box), job,
                                        [&](const SparseEntries& entries) { visit(withZeroIndex(entries)); });
        };
        result.layout = Sparse{part->sparse()->storedCount, forEachPart};
    } else {
        result.layout = part->layout;
    }
    return std::make_shared<const Array>(std::move(result));
}

Chunked chunkPerStep(const Shape& shape, std::function<Chunk(const Index&, Job&)> chunkAt) {
    Chunked layout{rowMajorGrid(shape, INT64_MAX), std::move(chunkAt)};
    layout.grid[0] = AxisCuts::every(1, shape[0]);
    return layout;
}

Box boxOfStep(Box box, int64_t position) {
    box[0] = box[0].part(position, 1);
    return box;
}

/// Whether the array still has the layout that `stacked` gave it.
bool hasChunkPerStep(const Array& array) {
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    return array.gapAt && chunked && !array.shape.empty() && chunked->grid[0].longest() == 1 &&
           elementCount(gridShape(chunked->grid)) == array.shape[0];
}

} // namespace

Array stacked(const std::vector<ArrayPtr>& parts) {
    const Array& first = **std::ranges::find_if(parts, [](const ArrayPtr& part) { return part != nullptr; });
    Array whole{.dtype = first.dtype, .shape = first.shape};
    whole.shape.insert(whole.shape.begin(), std::ssize(parts));
    validateShape(whole.shape, std::max<int64_t>(1, dtypeSize(whole.dtype)));
    const auto all = std::make_shared<const std::vector<ArrayPtr>>(parts);
    Chunked layout = chunkPerStep(whole.shape, [all, dtype = whole.dtype](const Index& at, Job&) -> Chunk {
        const ArrayPtr& part = (*all)[at[0]];
        return part ? Chunk(withFirstAxis(part)) : Chunk(AbsentChunk{oneValue(dtype, 0)});
    });
    layout.remote = std::ranges::any_of(parts, [](const ArrayPtr& part) { return part && isRemote(*part); });
    whole.layout = std::move(layout);
    if (std::ranges::all_of(parts, [](const ArrayPtr& part) { return part && !part->validity; }))
        return whole;
    Chunked marks = chunkPerStep(whole.shape, [all](const Index& at, Job&) -> Chunk {
        const ArrayPtr& part = (*all)[at[0]];
        if (part && part->validity)
            return withFirstAxis(part->validity);
        return AbsentChunk{oneValue(DType::Bool, part ? 1 : 0)};
    });
    whole.validity = std::make_shared<const Array>(
        Array{.name = first.name, .dtype = DType::Bool, .shape = whole.shape, .layout = std::move(marks)});
    return whole;
}

ArrayPtr paddedTo(const ArrayPtr& part, int64_t length) {
    if (part->shape[0] == length)
        return part;
    Array rest = *part;
    rest.shape[0] = length - part->shape[0];
    rest.raw = rest.exactText = nullptr;
    const auto filled = [&](DType dtype) {
        return Chunked{rowMajorGrid(rest.shape, INT64_MAX),
                       [dtype](const Index&, Job&) -> Chunk { return AbsentChunk{oneValue(dtype, 0)}; }};
    };
    rest.layout = filled(rest.dtype);
    Array marks{.dtype = DType::Bool, .shape = rest.shape};
    marks.layout = filled(DType::Bool);
    rest.validity = std::make_shared<const Array>(std::move(marks));
    return std::make_shared<const Array>(
        concatenated(part->name, {part, std::make_shared<const Array>(std::move(rest))}));
}

bool hasLargeSteps(const Array& array, const Box& box) {
    // Below this, the threads are better used on several steps at once.
    constexpr int64_t leastValues = MiB;
    return hasChunkPerStep(array) && box.size() == array.shape.size() && box[0].count > 0 &&
           elementCount(shapeOf(withoutFirstAxis(box))) >= leastValues;
}

void streamSteps(const Array& array, const Box& box, TileOrder order, Job& job,
                 const std::function<void(const Tile&)>& consume,
                 const std::function<void(const FillTile&)>& consumeFill, Checksums checksums) {
    within(array.place(), [&] { requireInside(box, array.shape); });
    job.expect(elementCount(shapeOf(box)));
    std::atomic<int64_t> delivered = 0;
    for (int64_t position = 0; position < box[0].count; ++position) {
        const Box wanted = boxOfStep(box, position);
        const auto open = [&](const Array& whole) {
            return within(array.place(), [&] {
                return openChunk(whole.dtype, std::get<Chunked>(whole.layout), wanted, job);
            });
        };
        const std::optional<bool> isPresent = presenceIn(array, wanted, job);
        if (isPresent == false) {
            job.advance(elementCount(shapeOf(wanted)));
            continue;
        }
        const OpenChunk chunk = open(array);
        Array step = *chunk.values;
        step.name = array.name;
        step.validity = isPresent ? nullptr : open(*array.validity).values;
        const auto placed = [&delivered, position, before = delivered.load()](auto tile) {
            ++delivered;
            tile.number += before;
            if (!tile.origin.empty())
                tile.origin[0] = position;
            return tile;
        };
        std::function<void(const FillTile&)> passFill;
        if (consumeFill)
            passFill = [&](const FillTile& tile) { consumeFill(placed(tile)); };
        forEachStoredTile(
            step, chunk.inside, order, job, [&](const Tile& tile) { consume(placed(tile)); }, passFill,
            checksums);
    }
}

void verifySteps(const Array& array, const Box& box, Job& job, Checksums checksums) {
    if (!hasChunkPerStep(array) || elementCount(shapeOf(box)) == 0)
        return;
    Box inside = box;
    inside[0] = Range::only(0);
    for (int64_t position = 0; position < box[0].count; ++position) {
        const Chunk chunk = describeChunk(std::get<Chunked>(array.layout), boxOfStep(box, position), job);
        if (const auto* step = std::get_if<ArrayPtr>(&chunk))
            verifyAfterReading(**step, inside, job, checksums);
    }
}

} // namespace tg
