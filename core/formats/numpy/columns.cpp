#include "core/array/limits.h"
#include "core/formats/computed.h"
#include "core/formats/numpy/item_layout.h"
#include "core/formats/record_table.h"

#include <algorithm>

namespace tg {
namespace {

/// Our dtypes count whole units, so times that are stored in steps of `tick` units are multiplied out.
Chunked inWholeUnits(const Array& steps, int64_t tick) {
    return computedFrom(steps.shape, 64 * KiB, sizeof(Ticks), [steps, tick](const Box& box, Job& job) {
        const Block stored = readForChunk(steps, box, job);
        Block times = Block::allocate(stored.dtype, stored.shape);
        std::ranges::transform(stored.values<Ticks>(), times.writable<Ticks>().begin(), [&](Ticks time) {
            Ticks whole = time;
            if (!time.isNaT() && (__builtin_mul_overflow(time.count, tick, &whole.count) || whole.isNaT()))
                fail(ErrorKind::Unsupported, "{} steps of {} lie beyond the range of {}", time.count, tick,
                     dtypeName(stored.dtype));
            return whole;
        });
        return times;
    });
}

Array describedAs(Array array, const Column& column) {
    array.name += column.path;
    array.shape.insert(array.shape.end(), column.shape.begin(), column.shape.end());
    if (!column.path.empty()) {
        if (array.origin.key)
            *array.origin.key += column.path;
        array.header.emplace_back("field offset", std::to_string(column.offset));
    }
    if (!column.title.empty())
        array.attributes.emplace_back("title", column.title);
    return array;
}

} // namespace

void listColumns(Listing& listing, const Array& whole, const ItemLayout& item,
                 const std::function<ArrayLayout(const Column&)>& layoutOf) {
    std::vector<Array> arrays;
    for (const Column& column : item.columns) {
        Array& array = arrays.emplace_back(describedAs(whole, column));
        const auto* type = std::get_if<NumpyItemType>(&column.type);
        validateShape(array.shape, type ? type->size : 1);
        if (!type) {
            array.layout = std::get<Unreadable>(column.type);
            continue;
        }
        array.dtype = type->dtype;
        array.layout = layoutOf(column);
        if (column.tick != 1)
            array.layout = inWholeUnits(array, column.tick);
    }
    for (const Column& record : item.records) {
        const Array like = describedAs(whole, record);
        std::vector<ArrayPtr> fields;
        for (const Array& array : arrays) {
            if (array.name.starts_with(like.name + "/"))
                fields.push_back(std::make_shared<const Array>(array));
        }
        Array table = *recordTable(like.name, like.shape, std::move(fields));
        table.storage = like.storage;
        table.header = like.header;
        table.attributes = like.attributes;
        table.survey = like.survey;
        table.origin = like.origin;
        listing.tables.push_back(std::make_shared<const Array>(std::move(table)));
    }
    std::ranges::move(arrays, std::back_inserter(listing.arrays));
}

} // namespace tg
