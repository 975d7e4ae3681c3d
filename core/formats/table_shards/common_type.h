#pragma once

#include "core/array/array.h"

namespace tg::table_shards {

/// One column of one shard.
struct ColumnPart {
    std::string key;
    int64_t rows = 0;
    /// Null if all its values are missing.
    ArrayPtr values;
};

/// The parts in one type that holds each value exactly, ready for `concatenated`. At least one has values.
/// Throws Damaged, naming two shards, if there is no such type. An integer that the type would round is an
/// error when it is read.
std::vector<ArrayPtr> inCommonType(const std::vector<ColumnPart>& parts, Job& job);

/// An array that has the one value of `fill` at every index.
ArrayPtr constantArray(const Block& fill, const Shape& shape);

} // namespace tg::table_shards
