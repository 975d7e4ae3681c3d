#include "core/engine/missing_values.h"

#include "core/array/block_builder.h"
#include "core/engine/computed_layout.h"
#include "core/work/job.h"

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
    return array.validity ? readBox(*array.validity, box, job).data : Bytes();
}

void forEachValueOfItems(const Array& array, const Range& range, Job& job,
                         const std::function<void(const Tile&)>& consume) {
    constexpr int64_t itemsInTile = 4096;
    job.expect(range.count);
    job.forEach(divideUp(range.count, itemsInTile), [&](int64_t number) {
        const int64_t first = number * itemsInTile;
        const Range part = range.part(first, std::min(itemsInTile, range.count - first));
        const Block marks{.validity = validityIn(array, {part}, job)};
        BlockBuilder values(array.dtype);
        for (int64_t position = 0; const Block& item : array.items()->read(part, job)) {
            for (int64_t i = 0, count = marks.isMissing(position++) ? 0 : item.count(); i < count; ++i)
                values.add(item, i);
        }
        consume({number, {}, values.finish()});
        job.advance(part.count);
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

Block withNan(const Block& block) {
    if (block.dtype == DType::String) {
        if (std::ranges::count(block.validity.text(), '\0') > 0)
            fail(ErrorKind::Unsupported, "some of its strings are missing, which the target cannot mark");
        return {block.dtype, block.shape, block.data, block.offsets};
    }
    Block result = Block::allocate(typeWithNan(block.dtype), block.shape);
    visitNumeric(block.dtype, [&]<typename T>(T) {
        for (int64_t i = 0; const T value : block.values<T>()) {
            const bool isMissing = block.isMissing(i);
            if constexpr (std::is_integral_v<T>) {
                const auto widened = static_cast<double>(value);
                if (!isMissing && static_cast<long double>(widened) != static_cast<long double>(value))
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
    within(array.place(), [&] {
        requireInside(box, array.shape);
        forEachValueOfItems(array, box[0], job, consume);
    });
}

Block presentValuesOf(const Block& block) {
    BlockBuilder present(block.dtype);
    for (int64_t i = 0, count = block.count(); i < count; ++i) {
        if (!block.isMissing(i))
            present.add(block, i);
    }
    return present.finish();
}

ArrayPtr withMissingAsNan(const ArrayPtr& array) {
    if (!array->validity || array->items())
        return array;
    Array result = mapped(array, typeWithNan(array->dtype), [array](const Box& box, Job& job) {
        return withNan(readWithValidity(*array, box, job));
    });
    result.validity = nullptr;
    result.categories = nullptr;
    return std::make_shared<const Array>(std::move(result));
}

} // namespace tg
