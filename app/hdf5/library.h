#pragma once

#include "core/formats/hdf5/helper/channel.h"

#include <hdf5.h>

#include <utility>

// What makes libhdf5's C interface throw, and close what it opens.
namespace tg::hdf5 {

/// Turns off libhdf5's printing, its plugins, and the variables that make it look elsewhere for files.
void startLibrary();

/// The most specific thing that libhdf5 said of its last failure.
std::string libraryComplaint();
/// Whether that failure was for want of an object of some name.
bool lackedObject();
/// Keeps a better explanation than libhdf5 will have, if the call under way fails. The first one wins.
void noteCause(const Error& cause);
/// Forgets that explanation, and gives it.
std::optional<Error> takeCause();
[[noreturn]] void failInLibrary();

template <typename T> T checked(T result) {
    if (static_cast<int64_t>(result) < 0)
        failInLibrary();
    return result;
}

/// Owns an identifier of any kind.
class Handle {
public:
    Handle() = default;
    /// Throws if the call that gave `id` failed.
    explicit Handle(hid_t id) : m_id(checked(id)) {}
    Handle(Handle&& other) noexcept : m_id(std::exchange(other.m_id, H5I_INVALID_HID)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(m_id, other.m_id);
        return *this;
    }
    ~Handle() {
        if (m_id >= 0)
            H5Idec_ref(m_id);
    }

    operator hid_t() const { return m_id; }

private:
    hid_t m_id = H5I_INVALID_HID;
};

/// For the calls that fill a buffer with a name, and say how long it is.
std::string nameFrom(const std::function<ssize_t(char*, size_t)>& get);
/// For the calls that allocate a name.
std::string takeName(char* name);

/// Visits a group's links in the order in which they are stored.
void forEachLink(hid_t group, const std::function<void(const char*, const H5L_info_t&)>& visit);
std::string fileOf(hid_t object);
H5O_info_t infoOf(hid_t object);
int64_t sizeOf(hid_t type);
/// (0,) for a null dataspace, which holds no values.
Shape shapeOfSpace(hid_t space);
Shape shapeOfArrayType(hid_t type);
/// The float type of either half of a native complex number.
Handle partOfComplex(hid_t type);
/// Throws unless the member lies inside the compound type.
int64_t offsetOfMember(hid_t type, int member);
/// Little-endian, of 1, 2, 4 or 8 bytes.
hid_t integerType(int64_t size, bool isSigned);
std::vector<hsize_t> toLengths(const Shape& shape);

void addFact(google::protobuf::RepeatedPtrField<wire::Fact>* facts, std::string name, std::string text);

} // namespace tg::hdf5
