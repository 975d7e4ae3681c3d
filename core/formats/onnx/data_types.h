#pragma once

#include "core/array/dtype.h"

namespace tg::onnx {

/// The repeated fields of a TensorProto that hold values, by their numbers.
enum class TypedField : uint32_t {
    Floats = 4,
    Int32s = 5,
    Strings = 6,
    Int64s = 7,
    Doubles = 10,
    UInt64s = 11,
};

/// One of TensorProto.DataType.
struct DataType {
    int64_t id;
    std::string_view name;
    DType dtype; ///< Of the values that we give.
    TypedField field;
    int packedBits = 0; ///< Set if a value takes less than a byte.
    /// Set if we have no dtype for it.
    std::string_view storedType;
};

inline constexpr int64_t floatId = 1;
inline constexpr int64_t uint8Id = 2;
inline constexpr int64_t int64Id = 7;
inline constexpr int64_t stringId = 8;

/// Null if it is unknown.
const DataType* dataType(int64_t id);

} // namespace tg::onnx
