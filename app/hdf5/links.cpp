#include "app/hdf5/confinement.h"
#include "app/hdf5/dataset.h"
#include "app/hdf5/parent.h"
#include "app/hdf5/tasks.h"
#include "app/hdf5/value_text.h"
#include "core/base/limits.h"

#include <cstring>

namespace tg::hdf5 {
namespace {

/// The file, if it is another, and the path to which a soft or external link says that it leads.
std::pair<std::string, std::string> targetOf(hid_t group, const char* name, const H5L_info_t& link) {
    std::string value(link.u.val_size, '\0');
    checked(H5Lget_val(group, name, value.data(), value.size(), H5P_DEFAULT));
    if (link.type != H5L_TYPE_EXTERNAL)
        return {"", value.c_str()};
    const char* file = nullptr;
    const char* path = nullptr;
    checked(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &path));
    return {file, path};
}

Handle follow(hid_t group, const char* name, wire::Object& out) {
    H5L_info_t link{};
    if (std::strcmp(name, ".") != 0 && H5Lget_info(group, name, &link, H5P_DEFAULT) < 0) {
        out.set_missing(checked(H5Lexists(group, name, H5P_DEFAULT)) == 0);
        fail(ErrorKind::Damaged, "it is damaged: its group lists it, and does not find it");
    }
    if (link.type == H5L_TYPE_HARD)
        return Handle(link.u.address != 0 ? H5Oopen_by_addr(group, link.u.address)
                                          : H5Oopen(group, name, H5P_DEFAULT));
    const auto [file, path] = targetOf(group, name, link);
    out.set_target(link.type == H5L_TYPE_EXTERNAL ? file + ":" + path : path);
    const hid_t object = H5Oopen(group, name, linkAccess());
    if (object < 0) {
        if (libraryComplaint() == "too many links")
            noteCause(
                {ErrorKind::Unsupported, fmt::format("its link to '{}' goes in a circle", out.target())});
        else if (lackedObject())
            noteCause({ErrorKind::Unsupported,
                       fmt::format("it links to '{}', which does not exist", out.target())});
    }
    return Handle(object);
}

Handle dereference(hid_t neighbour, haddr_t address) {
    if (address == HADDR_UNDEF)
        fail(ErrorKind::Damaged, "it is damaged: its reference leads nowhere");
    return Handle(H5Oopen_by_addr(neighbour, address));
}

/// MATLAB's cells are many and tiny, and asking for the values of each would take longer than all else.
void addFewItems(hid_t dataset, wire::Dataset& out) {
    if (out.layout() != wire::Dataset::COMPACT || out.fields_size() != 1 || !out.fields(0).plain())
        return;
    const int64_t bytes = checkedMultiply(elementCount(toShape(out.shape())), out.item_size());
    if (bytes == 0 || bytes > KiB)
        return;
    std::string items(bytes, '\0');
    checked(H5Dread(dataset, Handle(H5Dget_type(dataset)), H5S_ALL, H5S_ALL, H5P_DEFAULT, items.data()));
    out.set_items(std::move(items));
}

void describe(const wire::Request& request, int number, hid_t group, wire::Object& out) {
    const bool withAttributes = !request.without_attributes();
    const haddr_t reference = number < request.references_size() ? request.references(number) : 0;
    const Handle object =
        reference != 0 ? dereference(group, reference) : follow(group, request.names(number).c_str(), out);
    const H5O_info_t info = infoOf(object);
    out.mutable_place()->set_file(fileOf(object));
    out.mutable_place()->set_address(info.addr);
    out.set_group(info.type == H5O_TYPE_GROUP);
    if (info.type == H5O_TYPE_DATASET)
        *out.mutable_dataset() = describeDataset(object, withAttributes);
    if (reference != 0 && out.has_dataset())
        addFewItems(object, *out.mutable_dataset());
    if (withAttributes)
        addAttributes(object, out);
}

void addFilesOf(hid_t group, const char* name, const H5L_info_t& link, wire::Reply& out) {
    if (link.type == H5L_TYPE_EXTERNAL)
        out.add_names(targetOf(group, name, link).first);
    if (link.type != H5L_TYPE_HARD)
        return;
    const Handle object(H5Oopen_by_addr(group, link.u.address));
    const H5O_type_t type = infoOf(object).type;
    if (type == H5O_TYPE_GROUP)
        out.add_offsets(static_cast<int64_t>(link.u.address));
    for (const std::string& file :
         type == H5O_TYPE_DATASET ? filesNamedBy(object) : std::vector<std::string>())
        out.add_names(file);
}

} // namespace

wire::Reply listLinks(const wire::Request& request) {
    wire::Reply reply;
    int64_t bytes = 0;
    forEachLink(objectAt(request.place()), [&](const char* name, const H5L_info_t& link) {
        reply.add_names(name);
        reply.add_offsets(link.type == H5L_TYPE_HARD ? static_cast<int64_t>(link.u.address) : 0);
        constexpr int64_t bytesPerLink = 16;
        bytes += bytesPerLink + static_cast<int64_t>(std::strlen(name));
        if (bytes > limits::headerBytes)
            fail(ErrorKind::OverLimit, "its list of links is over the limit of 256 MiB for an index");
        if (reply.names_size() % 4096 == 0)
            noteProgress();
    });
    return reply;
}

wire::Reply nameFiles(const wire::Request& request) {
    wire::Reply reply;
    const hid_t group = objectAt(request.place());
    forEachLink(group, [&](const char* name, const H5L_info_t& link) {
        noteProgress();
        // A member that does not open hides only its own files.
        capture([&] { addFilesOf(group, name, link, reply); });
        takeCause();
    });
    return reply;
}

wire::Reply describeLinks(const wire::Request& request) {
    wire::Reply reply;
    const hid_t group = objectAt(request.place());
    for (int number = 0; number < request.names_size(); ++number) {
        noteProgress();
        takeCause();
        wire::Object& object = *reply.add_objects();
        const auto outcome = capture([&] { describe(request, number, group, object); });
        if (!outcome)
            pack(outcome.error(), object.mutable_failure());
    }
    return reply;
}

} // namespace tg::hdf5
