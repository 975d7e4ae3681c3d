#include "core/base/limits.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/formats/numpy/item_layout.h"

#include <algorithm>

namespace tg {
namespace {

/// Our dtypes count whole units, so times that are stored in steps of `tick` units are multiplied out.
Array inWholeUnits(const ArrayPtr& steps, int64_t tick) {
    return converted(steps, steps->dtype, [tick](const Block& stored) {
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
    array.axes.resize(array.axes.empty() ? 0 : array.shape.size());
    if (!column.path.empty()) {
        array.origin.key += column.path;
        array.header.emplace_back("field offset", column.offset);
    }
    if (!column.title.empty())
        array.attributes.emplace_back("title", column.title);
    return array;
}

/// For the name of each record, the arrays at any depth below it.
std::map<std::string, std::vector<ArrayPtr>, std::less<>>
fieldsOfRecords(const Array& whole, const ItemLayout& item, const std::vector<Array>& arrays) {
    std::map<std::string, std::vector<ArrayPtr>, std::less<>> fields;
    for (const Column& record : item.records)
        fields.try_emplace(whole.name + record.path);
    for (const Array& array : item.records.empty() ? std::span<const Array>() : arrays) {
        const auto shared = std::make_shared<const Array>(array);
        const std::string_view name = array.name;
        for (size_t slash = name.find('/'); slash != name.npos; slash = name.find('/', slash + 1)) {
            if (const auto record = fields.find(name.substr(0, slash)); record != fields.end())
                record->second.push_back(shared);
        }
    }
    return fields;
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
        array.isUntyped = column.isUntyped;
        array.layout = layoutOf(column);
        if (column.tick != 1)
            array = inWholeUnits(std::make_shared<const Array>(array), column.tick);
    }
    auto fields = fieldsOfRecords(whole, item, arrays);
    for (const Column& record : item.records) {
        const Array like = describedAs(whole, record);
        std::vector<ArrayPtr> own = std::exchange(fields[like.name], {});
        if (own.empty()) // Another record has its name, or all that it holds is padding.
            continue;
        listing.tables.push_back(std::make_shared<const Array>(tableOf(like, own)));
    }
    std::ranges::move(arrays, std::back_inserter(listing.arrays));
}

} // namespace tg
