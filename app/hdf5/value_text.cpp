#include "app/hdf5/value_text.h"

#include "app/hdf5/confinement.h"
#include "app/hdf5/dataset.h"
#include "app/hdf5/references.h"
#include "app/hdf5/types.h"
#include "core/base/limits.h"

#include <fmt/format.h>

#include <cstring>
#include <span>

namespace tg::hdf5 {
namespace {

template <typename T> T load(const char* item) {
    T value;
    std::memcpy(&value, item, sizeof value);
    return value;
}

template <typename T> T converted(hid_t type, const char* item, hid_t target) {
    std::string room(item, sizeOf(type));
    room.resize(std::max(room.size(), sizeof(T)));
    checked(H5Tconvert(type, target, 1, room.data(), nullptr, H5P_DEFAULT));
    return load<T>(room.data());
}

std::string floatText(hid_t type, const char* item) {
    const int64_t size = sizeOf(type);
    const std::string text = size <= 4 ? fmt::to_string(converted<float>(type, item, H5T_NATIVE_FLOAT))
                             : size <= 8
                                 ? fmt::to_string(converted<double>(type, item, H5T_NATIVE_DOUBLE))
                                 : fmt::to_string(converted<long double>(type, item, H5T_NATIVE_LDOUBLE));
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string stringText(hid_t type, const char* item) {
    if (H5Tis_variable_str(type) > 0) {
        const auto* text = load<const char*>(item);
        return text ? text : "";
    }
    std::string_view text(item, sizeOf(type));
    const H5T_str_t end = H5Tget_strpad(type);
    if (end == H5T_STR_NULLTERM)
        return std::string(text.substr(0, text.find('\0')));
    // What was never written is zeros, whatever the padding.
    if (end == H5T_STR_SPACEPAD)
        text = text.substr(0, text.find_last_not_of(' ') + 1);
    return std::string(text.substr(0, text.find_last_not_of('\0') + 1));
}

std::string enumText(hid_t type, const char* item) {
    std::string name(KiB, '\0');
    if (H5Tenum_nameof(type, item, name.data(), name.size()) < 0)
        return textOf(Handle(H5Tget_super(type)), item);
    name.resize(std::strlen(name.c_str()));
    return name == "TRUE" ? "True" : name == "FALSE" ? "False" : name;
}

/// Among others, a string needs quotes.
std::string innerText(hid_t type, const char* item, hid_t object) {
    const std::string text = textOf(type, item, object);
    return H5Tget_class(type) == H5T_STRING ? "'" + text + "'" : text;
}

/// Nested lists, which end in "..." once `budget` values have been given.
std::string listText(hid_t type, const char*& items, std::span<const int64_t> shape, hid_t object,
                     int& budget) {
    if (shape.empty()) {
        --budget;
        return innerText(type, std::exchange(items, items + sizeOf(type)), object);
    }
    std::vector<std::string> parts;
    while (std::ssize(parts) < shape[0] && budget > 0)
        parts.push_back(listText(type, items, shape.subspan(1), object, budget));
    if (std::ssize(parts) < shape[0])
        parts.emplace_back("...");
    return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string listText(hid_t type, const char* items, const Shape& shape, hid_t object) {
    int budget = mostValuesInText;
    return elementCount(shape) == 0 ? "[]" : listText(type, items, shape, object, budget);
}

std::string complexText(const std::string& real, const std::string& imaginary) {
    return fmt::format("{}{}{}j", real, imaginary.starts_with('-') ? "" : "+", imaginary);
}

std::string recordText(hid_t type, const char* item, hid_t object) {
    std::vector<std::string> parts;
    for (int i = 0; i < H5Tget_nmembers(type); ++i)
        parts.push_back(
            innerText(Handle(H5Tget_member_type(type, i)), item + offsetOfMember(type, i), object));
    if (isComplex(type))
        return complexText(parts[0], parts[1]);
    return fmt::format("({})", fmt::join(parts, ", "));
}

void addIfLong(hid_t attribute, const char* name, wire::Object& owner) {
    std::optional<wire::Dataset> values = describeLongAttribute(attribute);
    if (!values)
        return;
    wire::Object& out = *owner.add_long_attributes();
    *out.mutable_dataset() = std::move(*values);
    *out.mutable_place() = owner.place();
    out.mutable_place()->set_attribute(name);
}

void addUnread(const char* name, const Error& error, wire::Object& owner) {
    const auto& known = owner.long_attributes();
    if (!known.empty() && known.rbegin()->place().attribute() == name)
        return;
    wire::Object& out = *owner.add_long_attributes();
    out.mutable_place()->set_attribute(name);
    pack(error, out.mutable_failure());
}

/// Whether attributes that failed with `error` may include a long one.
bool mayHideValues(hid_t object, const Error& error) {
    H5O_info_t info{};
    return error.isDamage() || H5Oget_info2(object, &info, H5O_INFO_HDR | H5O_INFO_META_SIZE) < 0 ||
           info.hdr.space.mesg + info.meta_size.attr.heap_size > mostValuesInText;
}

/// Whether `items` are lists of varying length, with too many numbers in all to pass for a note.
bool areLongLists(hid_t type, const char* items, int64_t count) {
    if (H5Tget_class(type) != H5T_VLEN || holdsPointers(Handle(H5Tget_super(type))))
        return false;
    size_t total = 0;
    for (int64_t i = 0; i < count; ++i)
        total += load<hvl_t>(items + i * sizeOf(type)).len;
    return total > mostValuesInText;
}

/// Nothing unless each item is one number, bool or string.
std::optional<wire::Values> valuesOf(hid_t type, const char* items, const Shape& shape) {
    const H5T_class_t kind = H5Tget_class(type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_STRING && kind != H5T_ENUM &&
        !isComplex(type))
        return std::nullopt;
    const std::vector<Member> members = membersOf(type);
    const wire::Field& field = members[0].field;
    if (!field.unsupported().empty() || (kind == H5T_ENUM && field.dtype() != "bool"))
        return std::nullopt;

    wire::Values values;
    values.set_dtype(field.dtype());
    values.mutable_shape()->Add(shape.begin(), shape.end());
    values.set_big_endian(field.big_endian());
    const int64_t count = elementCount(shape);
    if (kind == H5T_STRING) {
        for (int64_t i = 0; i < count; ++i)
            values.add_strings(stringText(type, items + i * sizeOf(type)));
        return values;
    }
    std::string& numbers = values.mutable_numbers()->assign(items, count * sizeOf(type));
    if (members[0].reading == Member::Reading::Convert && count > 0) {
        numbers.resize(count * std::max(sizeOf(type), field.size()));
        checked(H5Tconvert(members[0].type, members[0].target, count, numbers.data(), nullptr, H5P_DEFAULT));
        numbers.resize(count * field.size());
    }
    return values;
}

void readAttributeInto(wire::Fact& fact, hid_t object, hid_t attribute, wire::Object& owner) {
    const Handle type(H5Aget_type(attribute));
    const Handle space(H5Aget_space(attribute));
    const Shape shape = shapeOfSpace(space);
    if (checkedMultiply(elementCount(shape), sizeOf(type)) > limits::headerBytes)
        fail(ErrorKind::OverLimit, "it is over the limit of 256 MiB for a header");
    Items items(type, space);
    if (elementCount(shape) > 0)
        checked(H5Aread(attribute, type, items.data()));
    if (areLongLists(type, items.data(), elementCount(shape)))
        addUnread(fact.name().c_str(),
                  {ErrorKind::Unsupported, "its items are lists of varying length, which form no array"},
                  owner);
    // These are compared with a variable's values, so an enum's member must stay a number.
    const bool isCode =
        H5Tget_class(type) == H5T_ENUM && (fact.name() == "_FillValue" || fact.name() == "missing_value");
    setValue(fact, Handle(isCode ? H5Tget_super(type) : H5Tcopy(type)), items.data(), shape, object);
}

} // namespace

Items::Items(hid_t type, hid_t space)
    : m_type(type), m_space(space),
      m_bytes(checkedMultiply(elementCount(shapeOfSpace(space)), sizeOf(type)), '\0') {}

Items::~Items() {
    if (!m_bytes.empty() && holdsPointers(m_type))
        H5Dvlen_reclaim(m_type, m_space, H5P_DEFAULT, m_bytes.data());
}

std::string textOf(hid_t type, const char* item, hid_t object) {
    if (isNativeComplex(type)) {
        const Handle part = partOfComplex(type);
        return complexText(floatText(part, item), floatText(part, item + sizeOf(part)));
    }
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return stringText(type, item);
    case H5T_FLOAT:
        return floatText(type, item);
    case H5T_ENUM:
        return enumText(type, item);
    case H5T_COMPOUND:
        return recordText(type, item, object);
    case H5T_ARRAY:
        return listText(Handle(H5Tget_super(type)), item, shapeOfArrayType(type), object);
    case H5T_VLEN: {
        const auto list = load<hvl_t>(item);
        return listText(Handle(H5Tget_super(type)), static_cast<const char*>(list.p),
                        {static_cast<int64_t>(list.len)}, object);
    }
    case H5T_REFERENCE:
        if (H5Tequal(type, H5T_STD_REF_OBJ) > 0)
            return pathOfObject(object, load<haddr_t>(item));
        return H5Tequal(type, H5T_STD_REF_DSETREG) > 0 ? "<region>" : "<reference>";
    case H5T_INTEGER:
        if (H5Tget_precision(type) > 64)
            break;
        return H5Tget_sign(type) == H5T_SGN_2
                   ? fmt::to_string(converted<int64_t>(type, item, H5T_NATIVE_INT64))
                   : fmt::to_string(converted<uint64_t>(type, item, H5T_NATIVE_UINT64));
    default:
        break;
    }
    const std::span bytes(reinterpret_cast<const uint8_t*>(item), sizeOf(type));
    return fmt::format("<bytes {:02x}>", fmt::join(bytes, " "));
}

void setValue(wire::Fact& fact, hid_t type, const char* items, const Shape& shape, hid_t object) {
    // HDF5's default format allows no larger attribute. Those that are larger are listed as arrays.
    constexpr int64_t mostBytes = 64 * KiB;
    const bool isOneString = shape.empty() && H5Tget_class(type) == H5T_STRING;
    const bool isSmall = elementCount(shape) * sizeOf(type) <= mostBytes;
    if (auto values = isSmall && !isOneString ? valuesOf(type, items, shape) : std::nullopt)
        *fact.mutable_values() = std::move(*values);
    else
        fact.set_text(shape.empty() ? textOf(type, items, object) : listText(type, items, shape, object));
}

void addAttributes(hid_t object, wire::Object& out) {
    const auto addOne = [](hid_t owner, const char* name, const H5A_info_t*, void* context) {
        auto& described = *static_cast<wire::Object*>(context);
        wire::Fact& fact = *described.add_attributes();
        fact.set_name(name);
        const auto read = capture([&] {
            noteProgress();
            const Handle attribute(H5Aopen(owner, name, H5P_DEFAULT));
            addIfLong(attribute, name, described);
            readAttributeInto(fact, owner, attribute, described);
        });
        if (!read) {
            fact.set_text("cannot be read: " + read.error().message());
            if (mayHideValues(owner, read.error()))
                addUnread(name, read.error(), described);
        }
        return herr_t{0};
    };
    const auto outcome =
        capture([&] { checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, addOne, &out)); });
    if (!outcome) {
        addFact(out.mutable_attributes(), "attributes", "cannot be read: " + outcome.error().message());
        pack(outcome.error(), out.mutable_attributes_failure());
        if (mayHideValues(object, outcome.error()))
            addUnread("", outcome.error(), out);
    }
}

} // namespace tg::hdf5
