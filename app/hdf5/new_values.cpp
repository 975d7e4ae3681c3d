#include "app/hdf5/new_values.h"

#include "app/hdf5/float_formats.h"

namespace tg::hdf5 {

Handle typeFor(const std::string& dtype, size_t size, bool isUtf8) {
    if (const FloatFormat* format = floatFormatNamed(dtype))
        return format->type();
    Handle type;
    if (dtype == "string") {
        type = Handle(H5Tcreate(H5T_STRING, size));
        checked(H5Tset_strpad(type, size == H5T_VARIABLE ? H5T_STR_NULLTERM : H5T_STR_NULLPAD));
        checked(H5Tset_cset(type, isUtf8 ? H5T_CSET_UTF8 : H5T_CSET_ASCII));
    } else if (dtype == "bool") {
        type = Handle(H5Tenum_create(H5T_STD_I8LE));
        checked(H5Tenum_insert(type, "FALSE", "\0"));
        checked(H5Tenum_insert(type, "TRUE", "\1"));
    } else if (dtype.starts_with("complex")) {
        const hid_t part = size == 8 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
        type = Handle(H5Tcreate(H5T_COMPOUND, size));
        checked(H5Tinsert(type, "r", 0, part));
        checked(H5Tinsert(type, "i", size / 2, part));
    } else if (dtype.starts_with("datetime") || dtype.starts_with("timedelta")) {
        type = Handle(H5Tcreate(H5T_OPAQUE, size));
        const std::string unit = dtype.substr(dtype.find("64") + 2);
        checked(H5Tset_tag(type, fmt::format("NUMPY:<{}8{}", dtype[0] == 'd' ? 'M' : 'm', unit).c_str()));
    } else {
        type = Handle(H5Tcopy(integerType(static_cast<int64_t>(size), dtype.starts_with("int"))));
    }
    return type;
}

Handle spaceFor(const Shape& shape) {
    return Handle(H5Screate_simple(static_cast<int>(shape.size()), toLengths(shape).data(), nullptr));
}

std::vector<const char*> pointersTo(const wire::Values& values) {
    std::vector<const char*> pointers;
    for (const std::string& text : values.strings())
        pointers.push_back(text.c_str());
    return pointers;
}

void writeAttribute(hid_t object, const char* name, hid_t type, const Shape& shape, const void* items) {
    const bool isEmpty = elementCount(shape) == 0;
    const Handle space = isEmpty ? Handle(H5Screate(H5S_NULL)) : spaceFor(shape);
    const Handle creation(H5Pcreate(H5P_ATTRIBUTE_CREATE));
    checked(H5Pset_char_encoding(creation, H5T_CSET_UTF8));
    const Handle attribute(H5Acreate2(object, name, type, space, creation, H5P_DEFAULT));
    if (!isEmpty)
        checked(H5Awrite(attribute, type, items));
}

void writeAttribute(hid_t object, const wire::Fact& fact) {
    const wire::Values& values = fact.values();
    const Shape shape = toShape(values.shape());
    const bool isText = values.dtype() == "string";
    const std::vector<const char*> strings = pointersTo(values);
    writeAttribute(object, fact.name().c_str(),
                   typeFor(values.dtype(), isText ? H5T_VARIABLE : values.item_size(), true), shape,
                   isText ? static_cast<const void*>(strings.data()) : values.numbers().data());
}

void writeMark(hid_t object, const char* name, std::string_view text) {
    const Handle type(H5Tcreate(H5T_STRING, text.size() + 1));
    writeAttribute(object, name, type, {}, std::string(text).c_str());
}

} // namespace tg::hdf5
