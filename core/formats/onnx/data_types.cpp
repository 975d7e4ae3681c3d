#include "core/formats/onnx/data_types.h"

#include <algorithm>

namespace tg::onnx {

const DataType* dataType(int64_t id) {
    using enum TypedField;
    static constexpr auto types = std::to_array<DataType>({
        {floatId, "FLOAT", DType::Float32, Floats},
        {uint8Id, "UINT8", DType::UInt8, Int32s},
        {3, "INT8", DType::Int8, Int32s},
        {4, "UINT16", DType::UInt16, Int32s},
        {5, "INT16", DType::Int16, Int32s},
        {6, "INT32", DType::Int32, Int32s},
        {int64Id, "INT64", DType::Int64, Int64s},
        {stringId, "STRING", DType::String, Strings},
        {9, "BOOL", DType::Bool, Int32s},
        {10, "FLOAT16", DType::Float16, Int32s},
        {11, "DOUBLE", DType::Float64, Doubles},
        {12, "UINT32", DType::UInt32, UInt64s},
        {13, "UINT64", DType::UInt64, UInt64s},
        {14, "COMPLEX64", DType::Complex64, Floats},
        {15, "COMPLEX128", DType::Complex128, Doubles},
        {16, "BFLOAT16", DType::BFloat16, Int32s},
        {17, "FLOAT8E4M3FN", DType::Float8E4M3FN, Int32s},
        {18, "FLOAT8E4M3FNUZ", DType::Float8E4M3FNUZ, Int32s},
        {19, "FLOAT8E5M2", DType::Float8E5M2, Int32s},
        {20, "FLOAT8E5M2FNUZ", DType::Float8E5M2FNUZ, Int32s},
        {21, "UINT4", DType::UInt8, Int32s, 4, "uint4"},
        {22, "INT4", DType::Int8, Int32s, 4, "int4"},
        {23, "FLOAT4E2M1", DType::Float4E2M1FN, Int32s, 4},
        {24, "FLOAT8E8M0", DType::Float8E8M0FNU, Int32s},
        {25, "UINT2", DType::UInt8, Int32s, 2, "uint2"},
        {26, "INT2", DType::Int8, Int32s, 2, "int2"},
        {27, "FLOAT6E2M3", DType::Float6E2M3FN, Int32s, 6},
        {28, "FLOAT6E3M2", DType::Float6E3M2FN, Int32s, 6},
    });
    const auto* type = std::ranges::find(types, id, &DataType::id);
    return type != types.end() ? type : nullptr;
}

} // namespace tg::onnx
