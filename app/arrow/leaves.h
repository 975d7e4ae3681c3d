#pragma once

#include "app/arrow/parent.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

namespace tg::columnar {

/// A field on the way from the top of a schema to a leaf, and where a record batch keeps it.
struct Step {
    /// As stored: without extension types, and for a dictionary that of its indices.
    const arrow::DataType* type = nullptr;
    int64_t node = 0;
    /// Its first buffer, but for those of the `viewsBefore` fields that have any number of them.
    int64_t buffer = 0;
    int64_t viewsBefore = 0;
};

struct Leaf {
    /// Without what only a file's contents tell.
    Column column;
    std::vector<Step> steps;
    /// Of the values, which are those of the dictionary if there is one.
    const arrow::DataType* type = nullptr;
};

/// They point into the schema.
std::vector<Leaf> leavesOf(const arrow::Schema& schema);

bool isView(const arrow::DataType& type);
/// `first` is DType::DateTime or DType::TimeDelta.
DType timeType(DType first, std::string_view unit);

/// A file that is open in the helper.
class TableFile {
public:
    virtual ~TableFile() = default;

    virtual Description describe() = 0;
    virtual Run read(const Request& request) = 0;
    /// The strings of all the column's dictionaries, or none if a row may hold another.
    virtual Run dictionary(const Request& request) = 0;
    virtual Verdict compare(const Request&) { return Verdict::NeedsReading; }
};

std::unique_ptr<TableFile> openParquet(int64_t size);
std::unique_ptr<TableFile> openIpc(int64_t size, bool isStream);

std::vector<KeyValue> metadataOf(const arrow::KeyValueMetadata* metadata);

} // namespace tg::columnar
