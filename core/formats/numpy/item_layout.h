#pragma once

#include "core/formats/numpy/npy.h"
#include "core/formats/numpy/python_literal.h"
#include "core/source/listed_source.h"

namespace tg {

/// The part of each item that makes one array: all of it, or one field of a record.
struct Column {
    std::string path; ///< As in "/position/x". Empty for the whole item.
    std::variant<NumpyItemType, Unreadable> type;
    int64_t offset = 0;
    Shape shape;   ///< The axes of a sub-array, which follow the array's own.
    Shape strides; ///< Of those axes, in bytes.
    std::string title;
    int64_t tick = 1; ///< The 10 of datetime64[10s].
    bool isUntyped = false;

    /// Where its values lie, given where the items do. The type must be readable.
    Strided within(Strided items) const;
};

/// How the items of a NumPy dtype divide into arrays.
struct ItemLayout {
    int64_t size = 0;
    std::vector<Column> columns;
    /// The item itself if it is a record, and the records inside it. Their types mean nothing.
    std::vector<Column> records;
};

/// Reads NumPy's `dtype.descr`. Raw bytes ("V8") become uint8 with one more axis. A type that NumPy
/// lacks may be given by our name for it, as in "<bfloat16".
ItemLayout parseItemLayout(const PythonLiteral& descr);

using ArrayLayout = decltype(Array::layout);

/// Adds an array like `whole` for each column, and a table for each record. `layoutOf` is asked about
/// the columns that can be read.
void listColumns(Listing& listing, const Array& whole, const ItemLayout& item,
                 const std::function<ArrayLayout(const Column&)>& layoutOf);

} // namespace tg
