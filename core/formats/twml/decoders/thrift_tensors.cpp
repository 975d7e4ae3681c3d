#include "core/formats/twml/decoders/thrift_wire.h"
#include "core/formats/twml/items.h"
#include "core/text/text.h"

#include <array>

namespace tg::twml {
namespace {

struct ListMember {
    TType item;
    DType dtype;
};

/// GeneralTensor's members from the second on.
constexpr auto listMembers = std::to_array<ListMember>({{T_STRING, DType::String},
                                                        {T_I32, DType::Int32},
                                                        {T_I64, DType::Int64},
                                                        {T_DOUBLE, DType::Float32},
                                                        {T_DOUBLE, DType::Float64},
                                                        {T_BOOL, DType::Bool},
                                                        {T_STRING, DType::String}});
constexpr ListMember int64List = listMembers[2];

constexpr std::array rawTypes{DType::Float32, DType::Float64, DType::Int32, DType::Int64,
                              DType::UInt8,   DType::String,  DType::Int8,  DType::Bool};

/// A tensor as the wire has it, not yet checked.
struct Stated {
    std::optional<Items> items;
    std::optional<Items> dims;
    std::optional<int32_t> rawType;
    std::optional<std::string_view> rawBytes;
    int members = 0;
    int unknownMember = 0;
    int mistypedField = 0;
    std::optional<int> unknownField;
};

void skipUnknown(Wire& wire, Wire::Field field, Stated& stated) {
    stated.unknownField = field.id;
    wire.skip(field.type);
}

void noteUnknown(const Stated& stated, Draft& draft) {
    if (stated.unknownField || stated.unknownMember != 0)
        draft.omit(stated.unknownField.value_or(stated.unknownMember));
}

std::optional<Items> readList(Wire& wire, Wire::Field field, ListMember member, Stated& stated) {
    if (field.type != T_LIST) {
        wire.skip(field.type);
    } else if (const auto head = wire.container(T_LIST); head.item == member.item || head.size == 0) {
        return wire.items(head, member.dtype);
    } else {
        const auto level = wire.enter();
        wire.skipItems(head);
    }
    stated.mistypedField = field.id;
    return std::nullopt;
}

void readListTensor(Wire& wire, ListMember member, Stated& stated) {
    ++stated.members;
    const auto level = wire.enter();
    while (const auto field = wire.field()) {
        if (field.id == 1)
            stated.items = readList(wire, field, member, stated);
        else if (field.id == 2)
            stated.dims = readList(wire, field, int64List, stated);
        else
            skipUnknown(wire, field, stated);
    }
}

void readRawTensor(Wire& wire, Stated& stated) {
    ++stated.members;
    const auto level = wire.enter();
    while (const auto field = wire.field()) {
        if (field.id == 1 && field.type == T_I32)
            stated.rawType = wire.i32();
        else if (field.id == 2 && field.type == T_STRING)
            stated.rawBytes = wire.string();
        else if (field.id == 3)
            stated.dims = readList(wire, field, int64List, stated);
        else
            skipUnknown(wire, field, stated);
    }
}

void readUnion(Wire& wire, Stated& stated) {
    const auto level = wire.enter();
    while (const auto field = wire.field()) {
        if (field.type == T_STRUCT && field.id == 1) {
            readRawTensor(wire, stated);
        } else if (field.type == T_STRUCT && field.id >= 2 && field.id - 2 < std::ssize(listMembers)) {
            readListTensor(wire, listMembers[field.id - 2], stated);
        } else {
            stated.unknownMember = field.id;
            wire.skip(field.type);
        }
    }
}

Items rawItems(int32_t type, std::string_view bytes) {
    if (type < 0 || type >= std::ssize(rawTypes))
        fail(ErrorKind::Unsupported, "its raw data type {} is not one that twml defines", type);
    const DType dtype = rawTypes[type];
    if (dtype != DType::String) {
        if (std::ssize(bytes) % dtypeSize(dtype) != 0)
            fail(ErrorKind::Damaged, "its {} bytes are not a whole number of {} values", bytes.size(),
                 dtypeName(dtype));
        return {dtype, Packing::LittleEndian, std::ssize(bytes) / dtypeSize(dtype), bytes.data()};
    }
    Items strings{dtype, Packing::Strings, 0, bytes.data()};
    for (const char* at = bytes.begin(); at != bytes.end(); ++strings.count) {
        if (bytes.end() - at < 4 || qFromBigEndian<quint32>(at) > bytes.end() - at - 4)
            fail(ErrorKind::Damaged, "its raw string {} is longer than the data", strings.count);
        takeString(at);
    }
    return strings;
}

void requireOneMember(const Stated& stated) {
    if (stated.members == 0 && stated.unknownMember != 0)
        fail(ErrorKind::Unsupported, "it is a kind of tensor that twml does not define (union member {})",
             stated.unknownMember);
    if (stated.members != 1)
        fail(ErrorKind::Damaged, "its union has {} members, where one belongs", stated.members);
    if (stated.mistypedField != 0)
        fail(ErrorKind::Damaged, "field {} of the tensor has the wrong type", stated.mistypedField);
}

/// Puts the lengths at the end of the draft's, and gives their product.
int64_t takeShape(const Items& dims, Draft& draft, Value& value) {
    if (dims.count > limits::rank)
        fail(ErrorKind::OverLimit, "rank {} is over the limit of {}", dims.count, limits::rank);
    value.firstLength = std::ssize(draft.lengths);
    value.rank = static_cast<int32_t>(dims.count);
    int64_t count = 1;
    int64_t bytes = std::max<int64_t>(1, dtypeSize(value.items.dtype));
    for (int64_t axis = 0; axis < dims.count; ++axis) {
        const int64_t length = draft.lengths.emplace_back(qFromBigEndian<int64_t>(dims.data + 8 * axis));
        if (length < 0) {
            value.rank = 0;
            fail(ErrorKind::Damaged, "its shape has the negative length {}", length);
        }
        if (__builtin_mul_overflow(bytes, std::max<int64_t>(length, 1), &bytes)) {
            value.rank = 0;
            fail(ErrorKind::OverLimit, "its shape is over the limit of 2^63 bytes");
        }
        count *= length;
    }
    return count;
}

Shape shapeOf(const Draft& draft, const Value& value) {
    const auto first = draft.lengths.begin() + value.firstLength;
    return {first, first + value.rank};
}

void settleDense(const Stated& stated, Draft& draft, Value& value) {
    requireOneMember(stated);
    noteUnknown(stated, draft);
    if (!stated.items && !(stated.rawType && stated.rawBytes))
        fail(ErrorKind::Damaged, "the tensor lacks its data or its data type");
    value.items = stated.items ? *stated.items : rawItems(*stated.rawType, *stated.rawBytes);
    // twml writes an empty shape for a scalar, and reads one as no shape at all.
    if (!stated.dims || (stated.dims->count == 0 && value.items.count != 1))
        return draft.shapeAsList(value);
    if (const int64_t count = takeShape(*stated.dims, draft, value); count != value.items.count)
        fail(ErrorKind::Damaged, "its shape {} needs {}, but its data has {}",
             formatShape(shapeOf(draft, value)), formatCount(count, "value"), formatCount(value.items.count));
}

void settleSparse(const Stated& dense, const Stated& coordinates, const Stated& values, Draft& draft,
                  Value& value) {
    requireOneMember(dense);
    noteUnknown(dense, draft);
    if (!dense.dims || coordinates.members == 0 || (values.members == 0 && values.unknownMember == 0))
        fail(ErrorKind::Damaged, "the sparse tensor lacks its shape, indices or values");
    Value indices;
    Value stored;
    settleDense(coordinates, draft, indices);
    settleDense(values, draft, stored);
    value.items = stored.items;
    takeShape(*dense.dims, draft, value);

    const int64_t count = stored.items.count;
    const bool isAxisAfterAxis = indices.rank <= 1 || count == 0 ||
                                 (indices.rank == 2 && draft.lengths[indices.firstLength + 1] == count);
    if (!isAxisAfterAxis || indices.items.count != value.rank * count)
        fail(ErrorKind::Damaged, "its indices have the shape {}, but {} in {} axes need ({}, {})",
             formatShape(shapeOf(draft, indices)), formatCount(count, "value"), value.rank, value.rank,
             count);
    value.coordinates = indices.items.data;
    for (int64_t axis = 0; axis < value.rank; ++axis) {
        for (int64_t entry = 0; entry < count; ++entry) {
            const auto index = qFromBigEndian<int64_t>(value.coordinates + 8 * (axis * count + entry));
            if (index < 0 || index >= draft.lengths[value.firstLength + axis])
                fail(ErrorKind::Damaged,
                     "entry {} has the index {} on axis {}, out of range for the shape {}", entry, index,
                     axis, formatShape(shapeOf(draft, value)));
        }
    }
}

} // namespace

void readTensor(Wire& wire, Draft& draft, Value& value) {
    Stated stated;
    readUnion(wire, stated);
    try {
        settleDense(stated, draft, value);
    } catch (const Error& error) {
        value.fault = draft.keep(error);
    }
}

void readSparseTensor(Wire& wire, Draft& draft, Value& value) {
    Stated dense;
    Stated coordinates;
    Stated values;
    const auto level = wire.enter();
    while (const auto member = wire.field()) {
        if (member.id != 1 || member.type != T_STRUCT) {
            dense.unknownMember = member.id;
            wire.skip(member.type);
            continue;
        }
        ++dense.members;
        const auto inner = wire.enter();
        while (const auto field = wire.field()) {
            if (field.id == 1)
                dense.dims = readList(wire, field, int64List, dense);
            else if (field.id == 2 && field.type == T_STRUCT)
                readListTensor(wire, int64List, coordinates);
            else if (field.id == 3 && field.type == T_STRUCT)
                readUnion(wire, values);
            else
                skipUnknown(wire, field, dense);
        }
    }
    try {
        settleSparse(dense, coordinates, values, draft, value);
    } catch (const Error& error) {
        value.fault = draft.keep(error);
    }
}

} // namespace tg::twml
