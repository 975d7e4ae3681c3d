#include "core/engine/missing_values.h"

#include "core/array/block_builder.h"
#include "core/engine/chunked_reader.h"
#include "core/engine/computed_layout.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <cmath>

namespace tg {
namespace {

Array storedValuesOf(const Array& array) {
    Array stored = array;
    stored.validity = nullptr;
    return stored;
}

Bytes validityIn(const Array& array, const Box& box, Job& job) {
    return presenceIn(array, box, job) == true ? Bytes() : readBox(*array.validity, box, job).data;
}

bool isIn(const Box& wanted, const Index& index) {
    return std::ranges::equal(wanted, index, [](const Range& range, int64_t at) {
        const int64_t position = (at - range.start) / range.step;
        return position >= 0 && position < range.count && range.at(position) == at;
    });
}

DType typeWithNan(DType dtype) {
    const DTypeKind kind = dtypeKind(dtype);
    if (kind == DTypeKind::Float)
        return dtype == DType::Float64 ? dtype : DType::Float32;
    return kind == DTypeKind::Bool || kind == DTypeKind::Signed || kind == DTypeKind::Unsigned
               ? DType::Float64
               : dtype;
}

Block withNan(const Block& block, const std::function<bool(int64_t)>& isWanted) {
    if (block.dtype == DType::String) {
        for (int64_t i = 0, count = block.count(); i < count; ++i) {
            if (block.isMissing(i) && isWanted(i))
                fail(ErrorKind::Unsupported, "some of its strings are missing, which the target cannot mark");
        }
        return {block.dtype, block.shape, block.data, block.offsets};
    }
    Block result = Block::allocate(typeWithNan(block.dtype), block.shape);
    visitNumeric(block.dtype, [&]<typename T>(T) {
        for (int64_t i = 0; const T value : block.values<T>()) {
            const bool isMissing = block.isMissing(i);
            if constexpr (std::is_integral_v<T>) {
                const auto widened = static_cast<double>(value);
                if (!isMissing && static_cast<long double>(widened) != static_cast<long double>(value) &&
                    isWanted(i))
                    fail(ErrorKind::Unsupported,
                         "only a float can mark its missing values, and none holds {}", +value);
                result.writable<double>()[i] = isMissing ? NAN : widened;
            } else if constexpr (isSmallFloat<T>) {
                result.writable<float>()[i] = isMissing ? NAN : floatOf(block.dtype, value);
            } else if constexpr (std::is_same_v<T, Ticks>) {
                result.writable<T>()[i] = isMissing ? Ticks{INT64_MIN} : value;
            } else {
                result.writable<T>()[i] = isMissing ? T(NAN) : value;
            }
            ++i;
        }
    });
    return result;
}

} // namespace

std::optional<bool> presenceIn(const Array& array, const Box& box, Job& job) {
    if (!array.validity)
        return true;
    // Only a stack says without reading which chunks of its mask are absent.
    if (!array.gapAt || elementCount(shapeOf(box)) == 0)
        return std::nullopt;
    const std::optional<Block> mark = fillOf(*array.validity, box, job);
    return mark ? std::optional(mark->data.data()[0] != 0) : std::nullopt;
}

Box boxOf(const Tile& tile, const Box& box) {
    Box part = box;
    for (size_t axis = 0; axis < box.size(); ++axis)
        part[axis] = box[axis].part(tile.origin[axis], tile.block.shape[axis]);
    return part;
}

Block readWithValidity(const Array& array, const Box& box, Job& job) {
    if (!array.validity)
        return readBox(array, box, job);
    Block block = readBox(storedValuesOf(array), box, job);
    block.validity = validityIn(array, box, job);
    return block;
}

void forEachTileWithValidity(const Array& array, const Box& box, Job& job,
                             const std::function<void(const Tile&)>& consume) {
    forEachTile(storedValuesOf(array), box, TileOrder::Any, job, [&](Tile tile) {
        tile.block.validity = validityIn(array, boxOf(tile, box), job);
        consume(tile);
    });
}

void forEachPresentValue(const Array& array, const Box& box, Job& job,
                         const std::function<void(const Tile&)>& consume) {
    if (!array.items())
        return forEachTileWithValidity(array, box, job, [&](const Tile& tile) {
            consume({tile.number, {}, presentValuesOf(tile.block)});
        });
    within(array.place(), [&] { requireInside(box, array.shape); });
    int64_t number = 0;
    forEachItemRun(array, box[0], job, [&](const ItemRun& run) {
        BlockBuilder values(array.dtype);
        for (const std::optional<Block>& item : run.items) {
            if (item && array.pictures()) { // Each has a dtype of its own.
                consume({number++, {}, *item});
                continue;
            }
            for (int64_t i = 0, count = item ? item->count() : 0; i < count; ++i) {
                if (!item->isMissing(i))
                    values.add(*item, i);
            }
        }
        consume({number++, {}, values.finish()});
    });
}

ItemRun readItems(const Array& array, const Range& indices, Job& job) {
    const Block marks{.validity = validityIn(array, {indices}, job)};
    ItemRun run{.indices = indices};
    for (Block& item : within(array.place(), [&] { return array.items()->read(indices, job); }))
        run.items.push_back(marks.isMissing(std::ssize(run.items)) ? std::nullopt
                                                                   : std::optional(std::move(item)));
    return run;
}

void forEachItemRun(const Array& array, const Range& range, Job& job,
                    const std::function<void(const ItemRun&)>& visit) {
    constexpr int64_t mostItems = 16'384;
    job.expect(range.count);
    // How large the items are shows only as they are read.
    for (int64_t first = 0, length = 1; first < range.count;) {
        job.checkCancelled();
        ItemRun run = readItems(array, range.part(first, std::min(length, range.count - first)), job);
        run.first = first;
        visit(run);
        job.advance(run.indices.count);
        first += run.indices.count;
        int64_t bytes = 1;
        for (const std::optional<Block>& item : run.items)
            bytes += item ? item->memoryBytes() : 0;
        length = std::clamp<int64_t>(length * job.runtime().tileBudget() / 2 / bytes, 1,
                                     std::min(4 * length, mostItems));
        // Pictures are decoded side by side, so each thread gets one however large they are.
        if (array.pictures())
            length = std::max<int64_t>(length, job.runtime().decoders().threads());
    }
}

Block presentValuesOf(const Block& block) {
    const int64_t count = block.count();
    if (block.validity.size() == 0)
        return {block.dtype, {count}, block.data, block.offsets};
    BlockBuilder present(block.dtype);
    const int64_t size = dtypeSize(block.dtype);
    const std::string_view marks = block.validity.text();
    for (int64_t first = 0; first < count;) {
        const auto gap = static_cast<int64_t>(std::min(marks.find('\0', first), marks.size()));
        if (size > 0)
            present.addPacked(block.data.text().substr(first * size, (gap - first) * size));
        for (int64_t i = first; size == 0 && i < gap; ++i)
            present.add(block, i);
        first = static_cast<int64_t>(std::min(marks.find_first_not_of('\0', gap), marks.size()));
    }
    return present.finish();
}

ArrayPtr withMissingAsNan(const ArrayPtr& array, const Box& wanted) {
    if (!array->validity || array->items())
        return array;
    Array result = mapped(array, typeWithNan(array->dtype), [array, wanted](const Box& box, Job& job) {
        return withNan(readWithValidity(*array, box, job), [&](int64_t position) {
            Index index = unravel(position, shapeOf(box));
            for (size_t axis = 0; axis < box.size(); ++axis)
                index[axis] = box[axis].at(index[axis]);
            return isIn(wanted, index);
        });
    });
    result.validity = nullptr;
    result.categories = nullptr;
    result.exactText = nullptr;
    return std::make_shared<const Array>(std::move(result));
}

} // namespace tg
