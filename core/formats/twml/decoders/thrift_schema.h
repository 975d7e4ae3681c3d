#pragma once

#include "core/formats/twml/decoders/thrift_wire.h"

#include <array>

namespace tg::twml {

/// A field that holds features. All but the first are maps from ids to `item`.
struct Slot {
    int16_t id;
    TType item;
    Kind kind;
};

inline constexpr auto slots = std::to_array<Slot>({{1, T_I64, Kind::Binary},
                                                   {2, T_DOUBLE, Kind::Continuous},
                                                   {3, T_I64, Kind::Discrete},
                                                   {4, T_STRING, Kind::String},
                                                   {5, T_SET, Kind::SparseBinary},
                                                   {6, T_MAP, Kind::SparseContinuous},
                                                   {7, T_STRING, Kind::Blob},
                                                   {8, T_STRUCT, Kind::Tensor},
                                                   {9, T_STRUCT, Kind::SparseTensor},
                                                   {1, T_STRUCT, Kind::Tensor}, // TensorRecord's two.
                                                   {2, T_STRUCT, Kind::SparseTensor}});

inline const Slot* slotOf(Wire::Field field, const Wire::Container& head) {
    for (const Slot& slot : slots) {
        if (slot.id == field.id && slot.item == head.item &&
            (slot.kind == Kind::Binary ? field.type == T_SET : head.key == T_I64))
            return &slot;
    }
    return nullptr;
}

inline bool isCompact(Wire::Field field, const Wire::Container& head) {
    return head.key == T_I64 &&
           ((field.id == 2 && head.item == T_I32) || (field.id >= 6 && field.id <= 8 && head.item == T_SET) ||
            (field.id == 9 && head.item == T_MAP));
}

inline bool isCatalogueField(Wire::Field field) {
    return (field.id == 1 && field.type == T_I64) || (field.id == 2 && field.type == T_STRING) ||
           (field.id == 3 && field.type == T_I32);
}

} // namespace tg::twml
