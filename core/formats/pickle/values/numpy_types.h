#pragma once

#include "core/formats/numpy/item_layout.h"
#include "core/formats/pickle/value.h"

// Each of these takes a pickled numpy.dtype.
namespace tg::pickle {

/// As in `dtype.str`.
std::string descrOf(const Value& dtype);
int64_t itemSizeOf(const Value& dtype);
/// Whether its values are pickled one by one, in a list.
bool hasObjects(const Value& dtype);
bool isRecord(const Value& dtype);

struct RecordField {
    std::string_view name;
    const Value* dtype;
    int64_t offset;
};

std::vector<RecordField> fieldsOf(const Value& dtype);

/// For a record without objects. Each field at any depth takes one of `fieldsLeft`.
ItemLayout recordLayoutOf(const Value& dtype, int64_t& fieldsLeft);

} // namespace tg::pickle
