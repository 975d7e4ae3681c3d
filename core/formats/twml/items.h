#pragma once

#include "core/formats/twml/record.h"
#include "core/io/pictures/encoded_picture.h"

#include <QtEndian>

namespace tg::twml {

/// Gives the string at `at`, and moves past it.
inline std::string_view takeString(const char*& at) {
    const std::string_view text(at + 4, qFromBigEndian<qint32>(at));
    at = text.end();
    return text;
}

/// Whether the first is a string that begins as a picture's file does.
inline bool beginsWithPicture(const Items& items) {
    const char* at = items.data;
    return items.packing == Packing::Strings && items.count > 0 && !pictureFormatOf(takeString(at)).empty();
}

/// `T` is the type that stores the items' dtype.
template <typename T, typename Visitor> void forEachNumberOf(const Items& items, Visitor& visit) {
    const char* at = items.data;
    if (items.packing == Packing::LittleEndian && items.dtype != DType::Bool) { // The usual tensor.
        for (const char* end = at + items.count * sizeof(T); at != end; at += sizeof(T))
            visit(qFromLittleEndian<T>(at));
        return;
    }
    for (int64_t i = 0; i < items.count; ++i) {
        if (items.packing == Packing::ValuesOfPairs)
            takeString(at);
        if constexpr (std::is_same_v<T, float>) {
            if (items.packing == Packing::WidenedFloats) {
                visit(static_cast<float>(qFromBigEndian<double>(at + 8 * i)));
                continue;
            }
        }
        const T value =
            items.packing == Packing::LittleEndian ? qFromLittleEndian<T>(at) : qFromBigEndian<T>(at);
        visit(items.dtype == DType::Bool ? static_cast<T>(value != 0) : value);
        at += sizeof(T);
    }
}

template <typename Half, typename Visitor> void forEachHalf(const Items& items, Visitor& visit) {
    const auto widen = [&](uint16_t bits) { visit(static_cast<float>(Half{bits})); };
    forEachNumberOf<uint16_t>(items, widen);
}

/// Visits each number as the type that stores it, or a float of 16 bits as a `float`. Strings have none.
template <typename Visitor> void forEachNumber(const Items& items, Visitor&& visit) {
    // clang-format off
    switch (items.dtype) {
    case DType::Float64: return forEachNumberOf<double>(items, visit);
    case DType::Float32: return forEachNumberOf<float>(items, visit);
    case DType::Int64: return forEachNumberOf<int64_t>(items, visit);
    case DType::Int32: return forEachNumberOf<int32_t>(items, visit);
    case DType::Float16: return forEachHalf<Float16>(items, visit);
    case DType::BFloat16: return forEachHalf<BFloat16>(items, visit);
    case DType::Int16: return forEachNumberOf<int16_t>(items, visit);
    case DType::UInt16: return forEachNumberOf<uint16_t>(items, visit);
    case DType::Int8: return forEachNumberOf<int8_t>(items, visit);
    case DType::UInt8:
    case DType::Bool: return forEachNumberOf<uint8_t>(items, visit);
    default: return;
    }
    // clang-format on
}

} // namespace tg::twml
