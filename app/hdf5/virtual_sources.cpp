#include "app/hdf5/virtual_sources.h"

#include "app/hdf5/parent.h"

#include <array>
#include <filesystem>

namespace tg::hdf5 {
namespace {

/// Nothing for a pattern such as "part%b.h5", whose sources are whichever exist.
std::optional<std::string> literalName(std::string name) {
    for (size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
        if (name[at + 1] != '%')
            return std::nullopt;
        name.erase(at, 1);
    }
    return name;
}

/// Where libhdf5 will find it: beside the dataset's file, and then an absolute name by its last part.
Handle openSourceFile(hid_t dataset, const std::filesystem::path& name) {
    const std::filesystem::path own = fileOf(dataset);
    if (name == ".")
        return openFile(own);
    if (name.is_relative())
        return openFile(own.parent_path() / name);
    auto beside = attempt([&] { return openFile(own.parent_path() / name.filename()); });
    return beside ? std::move(*beside) : openFile(name);
}

bool overlap(hid_t mapped, hid_t selection) {
    std::array<hsize_t, H5S_MAX_RANK> low{};
    std::array<hsize_t, H5S_MAX_RANK> high{};
    // When libhdf5 cannot say, as with a selection without end, they may.
    return H5Sget_select_bounds(selection, low.data(), high.data()) < 0 ||
           H5Sselect_intersect_block(mapped, low.data(), high.data()) != 0;
}

void requireSourcesAt(int depth, hid_t dataset, hid_t creation, hid_t selection) {
    constexpr int deepest = 8;
    if (depth > deepest)
        fail(ErrorKind::OverLimit, "virtual datasets lie inside each other beyond the limit of {}", deepest);
    size_t count = 0;
    checked(H5Pget_virtual_count(creation, &count));
    for (size_t i = 0; i < count; ++i) {
        if (!overlap(Handle(H5Pget_virtual_vspace(creation, i)), selection))
            continue;
        const auto fileName = literalName(nameFrom(
            [&](char* out, size_t size) { return H5Pget_virtual_filename(creation, i, out, size); }));
        const auto path = literalName(nameFrom(
            [&](char* out, size_t size) { return H5Pget_virtual_dsetname(creation, i, out, size); }));
        if (!fileName || !path)
            continue;
        const Handle file = openSourceFile(dataset, *fileName);
        const hid_t opened = H5Dopen2(file, path->c_str(), H5P_DEFAULT);
        if (opened < 0)
            noteCause({ErrorKind::Damaged,
                       fmt::format("its source '{}:{}' is missing or damaged", *fileName, *path)});
        const Handle source(opened);
        const Handle sourceCreation(H5Dget_create_plist(source));
        if (H5Pget_external_count(sourceCreation) != 0)
            fail(ErrorKind::Unsupported, "its source '{}' has external storage, which is not supported",
                 *path);
        if (H5Pget_layout(sourceCreation) == H5D_VIRTUAL)
            requireSourcesAt(depth + 1, source, sourceCreation, Handle(H5Dget_space(source)));
    }
}

} // namespace

void requireSources(hid_t dataset, hid_t creation, hid_t selection) {
    requireSourcesAt(0, dataset, creation, selection);
}

} // namespace tg::hdf5
