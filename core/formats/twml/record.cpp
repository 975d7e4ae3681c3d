#include "core/formats/twml/record.h"

#include "core/formats/twml/items.h"

#include <array>

namespace tg::twml {

std::string_view kindName(Kind kind) {
    constexpr auto names = std::to_array<std::string_view>(
        {"binary", "continuous", "discrete", "string", "sparse binary", "sparse continuous", "blob", "tensor",
         "sparse tensor", "float list", "int64 list", "bytes list", "feature list", "scalar", "histogram"});
    return names[static_cast<size_t>(kind)];
}

void Draft::clear() {
    values.clear();
    lengths.clear();
    records.clear();
    shared = {};
    if (!errors.empty())
        errors.clear();
    if (!texts.empty())
        texts.clear();
    omission = refusal = nullptr;
}

void Draft::omit(int field) {
    if (!omission)
        omission = keep(
            {ErrorKind::Unsupported, fmt::format("field {} has an unknown type, and is skipped", field)});
}

void Draft::shapeAsList(Value& value) {
    value.rank = 1;
    value.firstLength = std::ssize(lengths);
    lengths.push_back(value.items.count);
}

void appendItems(const Items& items, BlockBuilder& out) {
    if (items.dtype == DType::Float16 || items.dtype == DType::BFloat16) // They are always little-endian.
        return out.addPacked({items.data, static_cast<size_t>(2 * items.count)});
    if (items.dtype != DType::String)
        return forEachNumber(items, [&](auto number) { out.addNumber(number); });
    const char* at = items.data;
    for (int64_t i = 0; i < items.count; ++i) {
        out.addString(takeString(at));
        at += items.packing == Packing::KeysOfPairs ? sizeof(double) : 0;
    }
}

void appendIndices(const Value& value, std::optional<int64_t> leading, BlockBuilder& out) {
    const int64_t count = value.items.count;
    for (int64_t entry = 0; entry < count; ++entry) {
        if (leading)
            out.addNumber(*leading);
        for (int64_t axis = 0; axis < value.rank; ++axis)
            out.addNumber(qFromBigEndian<int64_t>(value.coordinates + 8 * (axis * count + entry)));
    }
}

} // namespace tg::twml
