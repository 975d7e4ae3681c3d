#pragma once

#include "core/array/array.h"
#include "core/io/bytes/segmented_source.h"

namespace tg {

/// One tensor, as the header states it.
struct HptEntry {
    std::string name;
    /// If set, the entry is malformed, and what follows may be incomplete.
    std::optional<Error> fault;
    Shape shape;
    Shape strides;
    int64_t size = 0;
    std::string dtype;
    std::string codec;
    std::string endian;
    std::vector<int64_t> firstRows;
    std::vector<Segment> chunks;
};

struct HptHeader {
    bool isMap = false;
    std::vector<HptEntry> entries;
    /// A struct's fields that are not tensors.
    Attributes values;
};

HptHeader parseHptHeader(std::string_view text);

} // namespace tg
