#pragma once

#include "core/array/array.h"

// What a list says of an array. A quantised one is shown as its file has it, and not as it decodes.
namespace tg {

inline std::string listedType(const Array& array) {
    return array.storage.storedType.empty() ? array.typeName() : array.storage.storedType;
}

/// Totals add these up. Compression does not count.
inline std::optional<int64_t> listedBytes(const Array& array) {
    const Storage& storage = array.storage;
    return !storage.storedType.empty() && storage.storedBytes ? storage.storedBytes : array.byteSize();
}

/// The name of the parameter whose optimiser state it is. Empty if there is none.
inline std::string parameterOf(const Array& array) {
    const std::optional<AttributeValue> name = array.header.find("parameter");
    return name ? std::string(name->string().value_or("")) : "";
}

} // namespace tg
