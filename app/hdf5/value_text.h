#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

/// Items of any type in memory. What libhdf5 allocates for those of varying length goes when this does.
class Items {
public:
    /// Zeros, until something is read into them. `type` and `space` must outlive them.
    Items(hid_t type, hid_t space);
    ~Items();
    Items(const Items&) = delete;
    Items& operator=(const Items&) = delete;

    char* data() { return m_bytes.data(); }

private:
    hid_t m_type;
    hid_t m_space;
    std::string m_bytes;
};

/// Where the text of a list ends in "...".
inline constexpr int mostValuesInText = 1000;

/// One item as text, where a string is itself. References are looked up in the file of `object`.
std::string textOf(hid_t type, const char* item, hid_t object = H5I_INVALID_HID);

/// Sets `fact` to the values of `items`. What has no dtype, such as a record, or is large, gets only text.
void setValue(wire::Fact& fact, hid_t type, const char* items, const Shape& shape, hid_t object);

/// One that cannot be read has the reason for its text. `out` has its place already.
void addAttributes(hid_t object, wire::Object& out);

} // namespace tg::hdf5
