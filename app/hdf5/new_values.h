#pragma once

#include "app/hdf5/library.h"

// The types, strings and attributes of a file that is being laid out.
namespace tg::hdf5 {

/// As h5py stores each dtype. Strings get the width `size`, or with H5T_VARIABLE each their own.
Handle typeFor(const std::string& dtype, size_t size, bool isUtf8);
Handle spaceFor(const Shape& shape);

/// What libhdf5 takes for strings of varying length. They borrow from `values`.
std::vector<const char*> pointersTo(const wire::Values& values);

void writeAttribute(hid_t object, const char* name, hid_t type, const Shape& shape, const void* items);
/// Its strings are UTF-8, without a zero byte.
void writeAttribute(hid_t object, const wire::Fact& fact);
/// As a string of fixed length, which is what the libraries look for in their own attributes.
void writeMark(hid_t object, const char* name, std::string_view text);

} // namespace tg::hdf5
