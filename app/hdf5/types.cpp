#include "app/hdf5/types.h"

#include "app/hdf5/float_formats.h"
#include "app/hdf5/value_text.h"
#include "core/base/limits.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace tg::hdf5 {
namespace {

void refuse(Member& member, const std::string& word, const std::string& reason) {
    member.field.set_dtype(word);
    member.field.set_unsupported(reason);
}

bool isRevisedReference(hid_t type) {
    return H5Tget_class(type) == H5T_REFERENCE && H5Tequal(type, H5T_STD_REF_OBJ) <= 0 &&
           H5Tequal(type, H5T_STD_REF_DSETREG) <= 0;
}

void reinterpret(wire::Field& field, const std::string& storedType) {
    field.set_reinterpreted(true);
    addFact(field.mutable_header(), "type", storedType);
}

void convertTo(Member& member, hid_t target) {
    member.reading = Member::Reading::Convert;
    member.target = target;
    member.field.set_size(sizeOf(target));
    member.field.set_big_endian(false);
}

void describeInteger(Member& member) {
    const hid_t type = member.type;
    const int64_t size = member.field.size();
    const auto bits = static_cast<int64_t>(H5Tget_precision(type));
    const bool isBitField = H5Tget_class(type) == H5T_BITFIELD;
    const bool isSigned = !isBitField && H5Tget_sign(type) == H5T_SGN_2;
    if (bits == 0 || checked(H5Tget_offset(type)) + bits > 8 * size)
        fail(ErrorKind::Damaged, "it is damaged: its integers have more bits than fit in them");
    const int width = std::bit_width(static_cast<uint64_t>(std::min<int64_t>(size, 8) - 1));
    const bool isOdd = bits != 8 * size || size != 1 << width;
    if (bits > 64 || (isOdd && isBitField))
        return refuse(member, fmt::format("{}int{}", isSigned ? "" : "u", bits),
                      fmt::format("integers of {} bits are not supported", bits));
    member.field.set_dtype(fmt::format("{}int{}", isSigned ? "" : "u", 8 << width));
    member.field.set_big_endian(H5Tget_order(type) == H5T_ORDER_BE);
    if (isOdd)
        convertTo(member, integerType(1 << width, isSigned));
}

void describeFloat(Member& member) {
    const hid_t type = member.type;
    if (const FloatFormat* format = formatOfFloat(type)) {
        member.field.set_dtype(std::string(format->dtype));
        member.field.set_big_endian(H5Tget_order(type) == H5T_ORDER_BE);
    } else if (const FloatFormat* wider = formatThatHolds(type)) {
        member.field.set_dtype(std::string(wider->dtype));
        convertTo(member, wider->bytes() == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE);
    } else {
        refuse(member, fmt::format("float{}", 8 * member.field.size()),
               "its floats are not supported, as float64 cannot hold them");
    }
}

#if H5_VERSION_GE(2, 0, 0)
void describeNativeComplex(Member& member) {
    const Handle part = partOfComplex(member.type);
    const FloatFormat* own = formatOfFloat(part);
    const FloatFormat* format = formatThatHolds(part);
    if (!format)
        return refuse(member, fmt::format("complex{}", 8 * member.field.size()),
                      "its complex numbers are not supported, as complex128 cannot hold them");
    member.field.set_dtype(fmt::format("complex{}", 16 * format->bytes()));
    member.field.set_big_endian(H5Tget_order(part) == H5T_ORDER_BE);
    if (own != format) {
        convertTo(member, format->bytes() == 4 ? H5T_COMPLEX_IEEE_F32LE : H5T_COMPLEX_IEEE_F64LE);
        member.field.set_reinterpreted(true);
    }
}
#endif

void describeEnum(Member& member) {
    const Handle names = std::exchange(member.type, Handle(H5Tget_super(member.type)));
    describeInteger(member);
    std::vector<std::string> pairs;
    std::string value(sizeOf(names), '\0');
    for (int i = 0; i < checked(H5Tget_nmembers(names)); ++i) {
        checked(H5Tget_member_value(names, i, value.data()));
        const std::string name = takeName(H5Tget_member_name(names, i));
        pairs.push_back(name + " = " + textOf(member.type, value.data()));
        std::string code = value + std::string(sizeof(int64_t), '\0');
        checked(H5Tconvert(member.type, H5T_NATIVE_INT64, 1, code.data(), nullptr, H5P_DEFAULT));
        wire::Class& each = *member.field.add_classes();
        each.set_name(name);
        int64_t number = 0;
        std::memcpy(&number, code.data(), sizeof number);
        each.set_code(number);
    }
    const std::string text = fmt::to_string(fmt::join(pairs, ", "));
    if (value.size() == 1 && (text == "FALSE = 0, TRUE = 1" || text == "TRUE = 1, FALSE = 0")) {
        member.field.set_dtype("bool");
        member.field.clear_classes();
    } else {
        addFact(member.field.mutable_header(), "enum", text);
    }
}

void describeOpaque(Member& member) {
    wire::Field& field = member.field;
    const std::string tag = takeName(H5Tget_tag(member.type));
    // h5py's tag for a time is such as "NUMPY:<M8[ns]".
    if (field.size() == 8 && tag.starts_with("NUMPY:") && tag.size() >= 9 &&
        (tag.substr(7, 2) == "M8" || tag.substr(7, 2) == "m8")) {
        field.set_dtype((tag[7] == 'M' ? "datetime64" : "timedelta64") + tag.substr(9));
        field.set_big_endian(tag[6] == '>');
        return;
    }
    reinterpret(field, tag.empty() ? "opaque bytes" : "opaque bytes: " + tag);
    field.add_shape(field.size());
    field.add_strides(1);
    field.set_dtype("uint8");
    field.set_size(1);
    field.set_untyped(true);
}

void describeValue(Member& member);

void describeList(Member& member) {
    Handle base(H5Tget_super(member.type));
    const H5T_class_t kind = checked(H5Tget_class(base));
    if (kind != H5T_INTEGER && kind != H5T_BITFIELD && kind != H5T_FLOAT && kind != H5T_ENUM &&
        !isComplex(base))
        return refuse(member, "vlen",
                      "its items are lists of varying length that hold other things than numbers");
    if (!member.field.shape().empty())
        return refuse(member, "vlen", "each of its items is an array of lists of varying length");
    member.type = std::move(base);
    describeValue(member);
    member.field.set_ragged(true);
}

void describeValue(Member& member) {
    wire::Field& field = member.field;
    const hid_t type = member.type;
    field.set_size(sizeOf(type));
    switch (checked(H5Tget_class(type))) {
    case H5T_INTEGER:
    case H5T_BITFIELD:
        return describeInteger(member);
    case H5T_FLOAT:
        return describeFloat(member);
#if H5_VERSION_GE(2, 0, 0)
    case H5T_COMPLEX:
        return describeNativeComplex(member);
#endif
    case H5T_ENUM:
        return describeEnum(member);
    case H5T_OPAQUE:
        return describeOpaque(member);
    case H5T_COMPOUND:
        if (takeName(H5Tget_member_name(type, 0)) == "real")
            reinterpret(field, "pairs of real and imag");
        field.set_dtype(fmt::format("complex{}", 8 * field.size()));
        return field.set_big_endian(H5Tget_order(Handle(H5Tget_member_type(type, 0))) == H5T_ORDER_BE);
    case H5T_STRING:
        // Whatever follows the end of a string that is terminated, not padded, is litter.
        if (const H5T_str_t end = H5Tget_strpad(type);
            holdsPointers(type) || (end != H5T_STR_NULLPAD && (end != H5T_STR_NULLTERM || field.size() > 1)))
            member.reading = Member::Reading::Text;
        return field.set_dtype("string");
    case H5T_REFERENCE:
        if (isRevisedReference(type))
            return refuse(member, "reference", "references in the form of HDF5 1.12 are not supported");
        if (H5Tequal(type, H5T_STD_REF_OBJ) <= 0)
            return refuse(member, "reference", "references to regions are not supported");
        member.reading = Member::Reading::Text;
        field.set_reference(true);
        reinterpret(field, "references, as the paths that they lead to");
        return field.set_dtype("string");
    case H5T_VLEN:
        return describeList(member);
    default:
        return refuse(member, "time", "HDF5's own type for times is not supported");
    }
}

void collect(Handle type, wire::Field field, int depth, std::vector<Member>& members) {
    if (depth > limits::nesting)
        fail(ErrorKind::OverLimit, "its type is nested beyond the limit of {}", limits::nesting);
    const H5T_class_t kind = checked(H5Tget_class(type));
    if (kind == H5T_ARRAY) {
        if (field.name().empty())
            reinterpret(field, "arrays, which give the last axes");
        Handle base(H5Tget_super(type));
        const Shape shape = shapeOfArrayType(type);
        const Shape strides = rowMajorStrides(shape, sizeOf(base));
        field.mutable_shape()->Add(shape.begin(), shape.end());
        field.mutable_strides()->Add(strides.begin(), strides.end());
        collect(std::move(base), field, depth + 1, members);
    } else if (kind == H5T_COMPOUND && !isComplex(type)) {
        for (int i = 0; i < checked(H5Tget_nmembers(type)); ++i) {
            wire::Field inner = field;
            inner.set_name(field.name() + "/" + takeName(H5Tget_member_name(type, i)));
            inner.set_offset(field.offset() + offsetOfMember(type, i));
            collect(Handle(H5Tget_member_type(type, i)), inner, depth + 1, members);
        }
    } else {
        members.push_back({field, std::move(type)});
        describeValue(members.back());
    }
}

} // namespace

std::vector<Member> membersOf(hid_t type) {
    std::vector<Member> members;
    collect(Handle(H5Tcopy(type)), {}, 0, members);
    if (members.empty())
        fail(ErrorKind::Damaged, "it is damaged: its compound type has no fields");
    const bool isAsStored = !holdsPointers(type);
    for (Member& member : members)
        member.field.set_plain(isAsStored && member.reading == Member::Reading::Copy);
    return members;
}

bool holdsPointers(hid_t type) {
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return H5Tis_variable_str(type) > 0;
    case H5T_ARRAY:
        return holdsPointers(Handle(H5Tget_super(type)));
    case H5T_COMPOUND:
        for (int i = 0; i < H5Tget_nmembers(type); ++i) {
            if (holdsPointers(Handle(H5Tget_member_type(type, i))))
                return true;
        }
        return false;
    case H5T_VLEN:
    case H5T_REFERENCE:
        return true;
    default:
        return false;
    }
}

int64_t storedSizeOf(hid_t type, int64_t addressSize) {
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_VLEN || (kind == H5T_STRING && holdsPointers(type)))
        return 4 + addressSize + 4; // A length, a heap and a place in it.
    if (isRevisedReference(type))
        return 2 + 4 + addressSize + 4; // The same, after a kind and flags.
    if (kind == H5T_ARRAY)
        return elementCount(shapeOfArrayType(type)) * storedSizeOf(Handle(H5Tget_super(type)), addressSize);
    int64_t size = sizeOf(type);
    for (int i = 0; kind == H5T_COMPOUND && i < H5Tget_nmembers(type); ++i) {
        const Handle member(H5Tget_member_type(type, i));
        size += storedSizeOf(member, addressSize) - sizeOf(member);
    }
    return size;
}

bool isNativeComplex([[maybe_unused]] hid_t type) {
#if H5_VERSION_GE(2, 0, 0)
    return H5Tget_class(type) == H5T_COMPLEX;
#else
    return false;
#endif
}

bool isComplex(hid_t type) {
    if (isNativeComplex(type))
        return true;
    if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2)
        return false;
    const std::string names =
        takeName(H5Tget_member_name(type, 0)) + "," + takeName(H5Tget_member_name(type, 1));
    const Handle part(H5Tget_member_type(type, 0));
    if ((names != "r,i" && names != "real,imag") || H5Tget_class(part) != H5T_FLOAT)
        return false;
    const int64_t size = sizeOf(part);
    return size >= 4 && formatOfFloat(part) && H5Tequal(part, Handle(H5Tget_member_type(type, 1))) > 0 &&
           offsetOfMember(type, 0) == 0 && offsetOfMember(type, 1) == size && sizeOf(type) == 2 * size;
}

} // namespace tg::hdf5
