#pragma once

#include "core/source/listed_source.h"

namespace tg {

/// Applies `change` to every array, to every table, and to the tables' own copies of their columns.
inline void changeEach(Listing& listing, const std::function<void(Array&)>& change) {
    const std::function<void(ArrayPtr&)> replace = [&](ArrayPtr& array) {
        Array copy = *array;
        change(copy);
        if (auto* table = std::get_if<Table>(&copy.layout))
            std::ranges::for_each(table->columns, replace, &Table::Column::values);
        array = std::make_shared<const Array>(std::move(copy));
    };
    std::ranges::for_each(listing.arrays, change);
    std::ranges::for_each(listing.derived, change);
    std::ranges::for_each(listing.tables, replace);
}

} // namespace tg
