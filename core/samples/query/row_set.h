#pragma once

#include "core/samples/query/filter.h"

namespace tg {

struct RowQuery {
    std::optional<query::Filter> filter;
    /// The name of a column, or "index".
    std::optional<std::string> sortBy;
    bool isDescending = false;
    int64_t limit = INT64_MAX;
};

struct RowSet {
    /// How many samples pass the filter, whatever the limit.
    int64_t total = 0;
    std::vector<int64_t> indices;
    /// Those samples' values, of some of the columns that a sort with a small limit has read.
    std::map<ArrayPtr, Block> values;
};

/// One pass over the columns concerned. The sort is stable, and puts NaN and missing values last in either
/// direction. Strings sort by their bytes, and classes by their codes.
RowSet selectRows(const SampleTable& table, const RowQuery& query, Job& job);

} // namespace tg
