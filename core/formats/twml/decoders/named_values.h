#pragma once

#include "core/formats/twml/feature_names.h"
#include "core/formats/twml/record.h"

#include <QtEndian>

#include <bit>

// What the decoders of protobuf's messages share.
namespace tg::twml {

static_assert(std::endian::native == std::endian::little, "protobuf's lists are taken as little-endian");

/// The value borrows `name`.
inline Value& addNamed(Draft& draft, const std::string& name, Kind kind) {
    Value& value = draft.values.emplace_back(murmurHash(name), kind);
    value.name = &name;
    return value;
}

template <typename Numbers> Items itemsIn(const Numbers& numbers, DType dtype) {
    return {dtype, Packing::LittleEndian, std::ssize(numbers), reinterpret_cast<const char*>(numbers.data())};
}

/// As Packing::Strings has it.
inline void packString(std::string_view text, std::string& packed) {
    const auto length = qToBigEndian(static_cast<qint32>(text.size()));
    packed.append(reinterpret_cast<const char*>(&length), sizeof length).append(text);
}

template <typename T> std::string_view bytesOf(const T& number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// `count` items, which the draft keeps: strings as packString makes them, or little-endian numbers.
inline Items keptItems(Draft& draft, std::string bytes, DType dtype, int64_t count) {
    return {dtype, dtype == DType::String ? Packing::Strings : Packing::LittleEndian, count,
            draft.keepText(std::move(bytes)).data()};
}

inline void setShape(Draft& draft, Value& value, const Shape& shape) {
    value.rank = static_cast<int32_t>(shape.size());
    value.firstLength = std::ssize(draft.lengths);
    draft.lengths.insert(draft.lengths.end(), shape.begin(), shape.end());
}

template <typename... Messages> bool hasUnknownFields(const Messages&... messages) {
    return (!messages.unknown_fields().empty() || ...);
}

} // namespace tg::twml
