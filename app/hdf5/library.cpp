#include "app/hdf5/library.h"

#include "core/os/this_process.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tg::hdf5 {
namespace {

std::optional<Error> notedCause;

/// Whether an object that is open lies in a file whose headers have checksums. What libhdf5 cannot make
/// sense of there has passed them, and so is not damaged.
bool hasChecksums() {
    hid_t object = H5I_INVALID_HID;
    H5F_info2_t info{};
    return H5Fget_obj_ids(H5F_OBJ_ALL, H5F_OBJ_GROUP | H5F_OBJ_DATASET, 1, &object) == 1 &&
           H5Fget_info2(object, &info) >= 0 && info.super.version >= 2;
}

} // namespace

void startLibrary() {
    for (const char* name :
         {"HDF5_EXT_PREFIX", "HDF5_VDS_PREFIX", "HDF5_EXTFILE_PREFIX", "HDF5_DRIVER", "HDF5_VOL_CONNECTOR"})
        os::forgetVariable(name);
    H5dont_atexit();
    checked(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
    checked(H5PLset_loading_state(0));
}

std::string libraryComplaint() {
    std::string complaint;
    const auto keepFirst = [](unsigned depth, const H5E_error2_t* error, void* out) {
        if (depth == 0 && error->desc)
            *static_cast<std::string*>(out) = error->desc;
        return herr_t{0};
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepFirst, &complaint);
    return complaint;
}

bool lackedObject() {
    const std::string complaint = libraryComplaint();
    return complaint == "component not found" || complaint.ends_with("doesn't exist");
}

void noteCause(const Error& cause) {
    if (!notedCause)
        notedCause = cause;
}

std::optional<Error> takeCause() {
    return std::exchange(notedCause, std::nullopt);
}

void failInLibrary() {
    if (const std::optional<Error> cause = takeCause())
        throw *cause;
    const std::string complaint = libraryComplaint();
    if (complaint.starts_with("bad version") || complaint.starts_with("unknown datatype class")) {
        const std::string later =
            fmt::format("in a later format than libhdf5 {}.{} reads", H5_VERS_MAJOR, H5_VERS_MINOR);
        if (hasChecksums())
            fail(ErrorKind::Unsupported, "it is {}; save it without libver='latest' ({})", later, complaint);
        fail(ErrorKind::Damaged, "it is damaged, or {} ({})", later, complaint);
    }
    if (complaint.starts_with("required filter") || complaint.starts_with("filter plugins disabled"))
        fail(ErrorKind::Unsupported, "its values pass through a filter that is not supported ({})",
             complaint);
    fail(ErrorKind::Damaged, "it is damaged (libhdf5: {})", complaint);
}

std::string nameFrom(const std::function<ssize_t(char*, size_t)>& get) {
    std::string name(checked(get(nullptr, 0)), '\0');
    checked(get(name.data(), name.size() + 1));
    return name;
}

std::string takeName(char* name) {
    if (!name)
        failInLibrary();
    std::string copy = name;
    H5free_memory(name);
    return copy;
}

void forEachLink(hid_t group, const std::function<void(const char*, const H5L_info_t&)>& visit) {
    using Visit = std::remove_reference_t<decltype(visit)>;
    const auto step = [](hid_t, const char* name, const H5L_info_t* link, void* context) {
        const auto outcome = capture([&] { (*static_cast<Visit*>(context))(name, *link); });
        if (!outcome)
            noteCause(outcome.error());
        return outcome ? 0 : -1;
    };
    auto copy = visit;
    checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, step, &copy));
}

std::string fileOf(hid_t object) {
    return nameFrom([&](char* out, size_t size) { return H5Fget_name(object, out, size); });
}

H5O_info_t infoOf(hid_t object) {
    H5O_info_t info{};
    checked(H5Oget_info2(object, &info, H5O_INFO_BASIC));
    return info;
}

int64_t sizeOf(hid_t type) {
    const size_t size = H5Tget_size(type);
    if (size == 0)
        fail(ErrorKind::Damaged, "it is damaged: its type has no size");
    return static_cast<int64_t>(size);
}

Shape shapeOfSpace(hid_t space) {
    if (checked(H5Sget_simple_extent_type(space)) == H5S_NULL)
        return {0};
    std::vector<hsize_t> lengths(checked(H5Sget_simple_extent_ndims(space)));
    std::vector<hsize_t> limits(lengths.size());
    checked(H5Sget_simple_extent_dims(space, lengths.data(), limits.data()));
    Shape shape(lengths.begin(), lengths.end());
    validateShape(shape, 1);
    if (!std::ranges::equal(lengths, limits, std::less_equal()))
        fail(ErrorKind::Damaged, "it is damaged: its shape {} exceeds its own maximum", formatShape(shape));
    return shape;
}

Shape shapeOfArrayType(hid_t type) {
    std::vector<hsize_t> lengths(checked(H5Tget_array_ndims(type)));
    checked(H5Tget_array_dims2(type, lengths.data()));
    Shape shape(lengths.begin(), lengths.end());
    if (checkedMultiply(elementCount(shape), sizeOf(Handle(H5Tget_super(type)))) != sizeOf(type))
        fail(ErrorKind::Damaged, "it is damaged: the size of its array type does not fit its shape");
    return shape;
}

Handle partOfComplex(hid_t type) {
    Handle part(H5Tget_super(type));
    if (H5Tget_class(part) != H5T_FLOAT || 2 * sizeOf(part) != sizeOf(type))
        fail(ErrorKind::Damaged, "it is damaged: its complex numbers are not two floats");
    return part;
}

int64_t offsetOfMember(hid_t type, int member) {
    const auto offset = static_cast<int64_t>(H5Tget_member_offset(type, member));
    if (offset < 0 || offset > sizeOf(type) - sizeOf(Handle(H5Tget_member_type(type, member))))
        fail(ErrorKind::Damaged, "it is damaged: a field lies outside its record");
    return offset;
}

hid_t integerType(int64_t size, bool isSigned) {
    const std::array signedTypes{H5T_STD_I8LE, H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE};
    const std::array unsignedTypes{H5T_STD_U8LE, H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE};
    return (isSigned ? signedTypes : unsignedTypes).at(std::countr_zero(static_cast<uint64_t>(size)));
}

std::vector<hsize_t> toLengths(const Shape& shape) {
    return {shape.begin(), shape.end()};
}

void addFact(google::protobuf::RepeatedPtrField<wire::Fact>* facts, std::string name, std::string text) {
    wire::Fact* fact = facts->Add();
    fact->set_name(std::move(name));
    fact->set_text(std::move(text));
}

} // namespace tg::hdf5
