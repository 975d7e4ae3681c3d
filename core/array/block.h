#pragma once

#include "core/array/bytes.h"
#include "core/array/dtype.h"
#include "core/array/shape.h"
#include "core/text/text.h"

namespace tg {

/// Values in memory: row-major, in the host's byte order, aligned for their type.
/// Copies share the values, which nobody changes once the block has been handed on.
struct Block {
    DType dtype = DType::UInt8;
    Shape shape{0};
    Bytes data;
    /// Strings only: count() + 1 positions in `data`, as int64.
    Bytes offsets;
    /// A byte for each value, which is 0 if that is missing. Empty if none is.
    Bytes validity;

    /// Uninitialised numbers, to be filled through `writable`.
    static Block allocate(DType dtype, Shape shape);
    static Block ofStrings(Shape shape, std::span<const std::string_view> strings);

    int64_t count() const { return elementCount(shape); }
    int64_t memoryBytes() const { return data.size() + offsets.size() + validity.size(); }
    bool isMissing(int64_t position) const { return validity.size() > 0 && validity.data()[position] == 0; }

    template <typename T> std::span<const T> values() const {
        return {reinterpret_cast<const T*>(data.data()), data.size() / sizeof(T)};
    }
    template <typename T> std::span<T> writable() {
        return {reinterpret_cast<T*>(data.writable().data()), data.size() / sizeof(T)};
    }
    std::string_view stringAt(int64_t position) const;

    /// One value in the fewest digits that read back to it. A string comes as it is stored.
    std::string textAt(int64_t position) const;
};

/// Reverses the byte order of each number, in place. The parts of a complex number stay put.
void swapByteOrder(DType dtype, std::span<uint8_t> values);

} // namespace tg
