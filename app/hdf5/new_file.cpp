#include "app/hdf5/confinement.h"
#include "app/hdf5/driver.h"
#include "app/hdf5/float_formats.h"
#include "app/hdf5/tasks.h"

#include <algorithm>
#include <map>

namespace tg::hdf5 {
namespace {

/// A file of which only the metadata is written. The program streams the values into the gaps.
struct Skeleton final : Medium {
    static constexpr int64_t pageSize = 512;
    std::map<int64_t, std::string> pages;

    /// Visits the stored bytes of a range, page by page, with how far into the range they lie.
    template <typename Visit> void forEachPart(int64_t offset, int64_t length, Visit&& visit) {
        for (int64_t done = 0; done < length;) {
            const int64_t inside = (offset + done) % pageSize;
            const int64_t count = std::min(pageSize - inside, length - done);
            std::string& page = pages.try_emplace(offset + done - inside, pageSize, '\0').first->second;
            visit(std::span(page).subspan(inside, count), done);
            done += count;
        }
    }

    void read(int64_t offset, std::span<char> out, bool) override {
        forEachPart(offset, std::ssize(out),
                    [&](std::span<char> part, int64_t at) { std::ranges::copy(part, out.begin() + at); });
    }

    void write(int64_t offset, std::string_view bytes) override {
        forEachPart(offset, std::ssize(bytes),
                    [&](std::span<char> part, int64_t at) { bytes.copy(part.data(), part.size(), at); });
    }
};

std::shared_ptr<Skeleton> skeleton;

/// As h5py stores each dtype.
Handle typeFor(const wire::NewDataset& dataset) {
    const std::string& dtype = dataset.dtype();
    const int64_t size = dataset.item_size();
    if (const FloatFormat* format = floatFormatNamed(dtype))
        return format->type();
    Handle type;
    if (dtype == "string") {
        type = Handle(H5Tcreate(H5T_STRING, size));
        checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
        checked(H5Tset_cset(type, dataset.utf8() ? H5T_CSET_UTF8 : H5T_CSET_ASCII));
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
        type = Handle(H5Tcopy(integerType(size, dtype.starts_with("int"))));
    }
    return type;
}

} // namespace

wire::Reply layOutFile(const wire::Request& request) {
    const Handle linking(H5Pcreate(H5P_LINK_CREATE));
    checked(H5Pset_create_intermediate_group(linking, 1));
    checked(H5Pset_char_encoding(linking, H5T_CSET_UTF8));
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    checked(H5Pset_obj_track_times(creation, false));

    skeleton = std::make_shared<Skeleton>();
    const Handle access =
        accessThrough([](const std::string&) -> std::shared_ptr<Medium> { return skeleton; });
    wire::Reply reply;
    {
        const Handle file(H5Fcreate("new", H5F_ACC_TRUNC, H5P_DEFAULT, access));
        for (const wire::NewDataset& wanted : request.datasets()) {
            noteProgress();
            const std::vector<hsize_t> shape = toLengths(toShape(wanted.shape()));
            const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
            const Handle dataset(H5Dcreate2(file, wanted.name().c_str(), typeFor(wanted), space, linking,
                                            creation, H5P_DEFAULT));
            reply.add_offsets(static_cast<int64_t>(H5Dget_offset(dataset)));
        }
        checked(H5Fflush(file, H5F_SCOPE_LOCAL));
    }
    reply.set_size(skeleton->size);
    for (const auto& [offset, bytes] : skeleton->pages) {
        if (offset >= skeleton->size)
            break;
        wire::Page& page = *reply.add_pages();
        page.set_offset(offset);
        page.set_data(bytes.substr(0, skeleton->size - offset));
    }
    skeleton.reset();
    return reply;
}

} // namespace tg::hdf5
