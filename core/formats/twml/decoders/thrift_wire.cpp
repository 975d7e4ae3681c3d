#include "core/formats/twml/decoders/thrift_wire.h"

namespace tg::twml {
namespace {

/// 0 if it varies.
int64_t widthOf(TType type) {
    switch (type) {
    case T_BOOL:
    case T_BYTE:
        return 1;
    case T_I16:
        return 2;
    case T_I32:
        return 4;
    case T_I64:
    case T_DOUBLE:
        return 8;
    case uuidType:
        return 16;
    default:
        return 0;
    }
}

} // namespace

void Wire::skip(TType type) {
    if (const int64_t width = widthOf(type)) {
        take(width);
    } else if (type == T_STRING) {
        string();
    } else if (type == T_STRUCT) {
        const auto level = enter();
        while (const Field member = field())
            skip(member.type);
    } else if (type == T_LIST || type == T_SET || type == T_MAP) {
        const auto level = enter();
        skipItems(container(type));
    } else {
        throw Fault(Fault::INVALID_DATA);
    }
}

void Wire::skipItems(const Container& head) {
    const bool hasKeys = head.key != T_STOP;
    if (widthOf(head.item) > 0 && (!hasKeys || widthOf(head.key) > 0)) {
        take(head.size * (widthOf(head.key) + widthOf(head.item)));
        return;
    }
    for (uint32_t i = 0; i < head.size; ++i) {
        if (hasKeys)
            skip(head.key);
        skip(head.item);
    }
}

} // namespace tg::twml
