#include "app/cli/python/descriptions.h"

#include "app/cli/python/value_sender.h"
#include "core/array/convert.h"

#include <algorithm>
#include <cmath>

namespace tg::cli {
namespace {

std::string pythonFloat(double number) {
    return std::isfinite(number) ? jsonNumber(number)
           : std::isnan(number)  ? "NaN"
           : number > 0          ? "Infinity"
                                 : "-Infinity";
}

std::string documentOf(const Json& json) {
    if (!json.isArray() && !json.isObject())
        return json.isString() ? jsonString(json.string()) : json.minified();
    JsonMembers members;
    std::vector<std::string> items;
    for (const Json& item : json.items())
        json.isObject() ? void(members.emplace_back(item.key(), documentOf(item)))
                        : items.push_back(documentOf(item));
    return json.isObject() ? jsonObject(members) : jsonArray(items);
}

/// Nested lists of the values from `position` on, which it advances.
std::string listsOf(const Block& block, size_t axis, int64_t& position) {
    if (axis < block.shape.size()) {
        std::vector<std::string> items(block.shape[axis]);
        for (std::string& item : items)
            item = listsOf(block, axis + 1, position);
        return jsonArray(items);
    }
    const int64_t own = position++;
    switch (dtypeKind(block.dtype)) {
    case DTypeKind::Bool:
        return block.data.data()[own] != 0 ? "true" : "false";
    case DTypeKind::Signed:
    case DTypeKind::Unsigned:
        return block.textAt(own);
    case DTypeKind::Float: {
        double number = 0;
        toDoubles(block.dtype, block.data.data() + own * dtypeSize(block.dtype), {&number, 1});
        return pythonFloat(number);
    }
    default:
        return jsonString(block.textAt(own));
    }
}

std::string valueAsJson(const AttributeValue& value) {
    if (int64_t position = 0; const Block* block = value.block())
        return listsOf(*block, 0, position);
    if (const Json* json = value.json())
        return documentOf(*json);
    if (value == AttributeValue(true) || value == AttributeValue(false))
        return value == AttributeValue(true) ? "true" : "false";
    if (const std::optional<int64_t> integer = value.integer())
        return std::to_string(*integer);
    if (const std::optional<double> real = value.real())
        return value == AttributeValue(*real) ? pythonFloat(*real) : value.displayText();
    return value == AttributeValue() ? "null" : jsonString(value.displayText());
}

} // namespace

std::string attributesAsJson(const Attributes& attributes) {
    JsonMembers members;
    for (const auto& [name, value] : attributes)
        members.emplace_back(name, valueAsJson(value));
    return jsonObject(members);
}

JsonMembers descriptionOf(const Array& array) {
    const auto textOrNull = [](const std::string& text) { return text.empty() ? "null" : jsonString(text); };
    std::vector<std::string> dims(array.shape.size(), "null");
    std::ranges::transform(array.axes, dims.begin(), textOrNull, &Axis::name);
    JsonMembers classes;
    for (const auto& [code, name] : array.categories ? *array.categories : Categories())
        classes.emplace_back(std::to_string(code), jsonString(name));
    std::vector<std::string> columns;
    for (const Table::Column& column : array.table() ? array.table()->columns : std::vector<Table::Column>())
        columns.push_back(jsonString(column.name));
    const char* kind = array.table()      ? "table"
                       : array.pictures() ? "pictures"
                       : array.items()    ? "lists"
                                          : "values";
    return {{"kind", jsonString(kind)},
            {"shape", formatIndex(array.shape)},
            {"stored", jsonString(array.typeName())},
            {"dtype", jsonString(dtypeName(dtypeForNumpy(array)))},
            {"dims", jsonArray(dims)},
            {"units", textOrNull(array.unit)},
            {"attrs", attributesAsJson(array.attributes)},
            {"classes", jsonObject(classes)},
            {"columns", jsonArray(columns)},
            {"omission", textOrNull(array.omission)}};
}

} // namespace tg::cli
