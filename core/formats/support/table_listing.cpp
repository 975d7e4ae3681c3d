#include "core/formats/support/table_listing.h"

#include "core/base/limits.h"

#include <unordered_map>

namespace tg {

Listing tableListing(std::string format, int64_t rows, std::vector<Array> columns) {
    if (std::ssize(columns) > limits::tableColumns)
        fail(ErrorKind::OverLimit, "its {} columns are over the limit of {}",
             formatCount(std::ssize(columns)), formatCount(limits::tableColumns));
    std::unordered_map<std::string, int> copies;
    for (size_t number = 0; Array & column : columns) {
        const std::string given = column.name.empty() ? std::to_string(number) : column.name;
        for (column.name = given; !copies.try_emplace(column.name, 1).second;)
            column.name = fmt::format("{} ({})", given, ++copies[given]);
        ++number;
    }
    Listing listing{.format = std::move(format), .attributes = {{"rows", ItemCount{rows}}}};
    listing.derived.push_back(tableOfColumns(std::string(wholeTable), rows, columns, 0));
    listing.arrays = std::move(columns);
    return listing;
}

Array tableOfColumns(std::string name, int64_t rows, std::span<const Array> columns, size_t labelBegin) {
    Table table;
    for (const Array& column : columns)
        table.columns.push_back({column.name.substr(labelBegin), std::make_shared<const Array>(column)});
    return {.name = std::move(name),
            .dtype = DType::String,
            .shape = {rows, std::ssize(columns)},
            .layout = std::move(table)};
}

ArrayPtr wholeTableOf(const Source& source, Job& job) {
    const std::vector<ArrayPtr> derived = source.derivedArrays(job);
    const auto table = std::ranges::find_if(derived, &Array::table);
    return table != derived.end() ? *table : nullptr;
}

} // namespace tg
