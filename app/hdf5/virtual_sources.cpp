#include "app/hdf5/virtual_sources.h"

#include "app/hdf5/chunks.h"
#include "app/hdf5/confinement.h"
#include "app/hdf5/endless_selection.h"
#include "app/hdf5/parent.h"

#include <array>
#include <filesystem>

namespace tg::hdf5 {
namespace {

/// In a pattern such as "part%b.h5", each block of the mapping has a source of its own.
std::string nameForBlock(std::string name, hsize_t block) {
    for (size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1))
        name.replace(at, 2, name[at + 1] == 'b' ? std::to_string(block) : "%");
    return name;
}

/// Which part of a virtual dataset comes from where.
struct Mapping {
    hid_t dataset;
    hid_t creation;
    size_t number;

    Handle target() const { return Handle(H5Pget_virtual_vspace(creation, number)); }
    std::string name(decltype(H5Pget_virtual_filename) get, hsize_t block) const {
        return nameForBlock(
            nameFrom([&](char* out, size_t size) { return get(creation, number, out, size); }), block);
    }
    std::string file(hsize_t block) const { return name(H5Pget_virtual_filename, block); }
    std::string path(hsize_t block) const { return name(H5Pget_virtual_dsetname, block); }
    std::string label(hsize_t block) const { return fmt::format("'{}:{}'", file(block), path(block)); }
    bool isPattern() const { return label(0) != label(1); }

    /// Where libhdf5 will find it: under an absolute name, or else by its last part beside the dataset's
    /// file. The sources of a pattern are whichever exist, so after the first, one that is missing gives
    /// nothing.
    std::optional<Handle> open(hsize_t block) const {
        const std::filesystem::path own = fileOf(dataset);
        const std::filesystem::path given = file(block);
        const std::filesystem::path beside =
            given == "." ? own : own.parent_path() / (given.is_absolute() ? given.filename() : given);
        const bool isAsNamed = given.is_absolute() && hasFile(given);
        const bool isBeside = !isAsNamed && hasFile(beside);
        if (!isAsNamed && !isBeside && block > 0)
            return std::nullopt;
        takeCause();
        const Handle holder = openFile(isBeside || given.is_relative() ? beside : given);
        const hid_t source = H5Dopen2(holder, path(block).c_str(), linkAccess());
        if (source < 0 && block > 0 && lackedObject())
            return std::nullopt;
        if (source < 0)
            noteCause({ErrorKind::Damaged, fmt::format("its source {} is missing or damaged", label(block))});
        return Handle(source);
    }
};

std::vector<Mapping> mappingsOf(hid_t dataset, hid_t creation) {
    size_t count = 0;
    checked(H5Pget_virtual_count(creation, &count));
    std::vector<Mapping> mappings;
    while (mappings.size() < count)
        mappings.push_back({dataset, creation, mappings.size()});
    return mappings;
}

bool overlap(hid_t target, hid_t selection) {
    std::array<hsize_t, H5S_MAX_RANK> low{};
    std::array<hsize_t, H5S_MAX_RANK> high{};
    // When libhdf5 cannot say, they may.
    return H5Sget_select_bounds(selection, low.data(), high.data()) < 0 ||
           H5Sselect_intersect_block(target, low.data(), high.data()) != 0;
}

hssize_t countIn(hid_t selection) {
    return checked(H5Sget_select_npoints(selection));
}

/// A mapping of all of a source does not say what shape that had. If rows were appended since, libhdf5
/// takes the first ones. Growth along a later axis would shift its values, so the rows must fit `target`.
void leaveOutAppendedRows(hid_t mapped, const Shape& shape, hid_t target) {
    const int rank = checked(H5Sget_simple_extent_ndims(target));
    if (shape.empty() || rank < std::ssize(shape) - 1)
        return;
    std::array<hsize_t, H5S_MAX_RANK> low{};
    std::array<hsize_t, H5S_MAX_RANK> high{};
    checked(H5Sget_select_bounds(target, low.data(), high.data()));
    std::vector<hsize_t> count = toLengths(shape);
    count[0] = countIn(target);
    for (size_t axis = 1; axis < count.size(); ++axis) {
        const size_t inTarget = rank + axis - count.size();
        if (count[axis] != high[inTarget] - low[inTarget] + 1)
            return;
        count[0] /= count[axis];
    }
    const std::vector<hsize_t> start(count.size());
    checked(H5Sselect_hyperslab(mapped, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
}

/// The elements of `source` that `mapping` gives to `selection`, by way of `target`.
Handle partRead(const Mapping& mapping, Handle target, hid_t source, hid_t selection) {
    const Handle whole(H5Dget_space(source));
    const Shape shape = shapeOfSpace(whole);
    const auto require = [&](bool holds) {
        if (!holds)
            fail(ErrorKind::Damaged, "its shape {} does not fit what is mapped from it", formatShape(shape));
    };
    Handle mapped(H5Pget_virtual_srcspace(mapping.creation, mapping.number));
    require(H5Sget_select_type(mapped) == H5S_SEL_ALL ||
            H5Sget_simple_extent_ndims(mapped) == std::ssize(shape));
    checked(H5Sextent_copy(mapped, whole));
    const auto endlessTarget = EndlessSelection::of(target);
    if (const auto endless = EndlessSelection::of(mapped); endless && endlessTarget) {
        mapped = endless->inside(shape);
        target = endlessTarget->first(countIn(mapped));
    } else if (H5Sget_select_type(mapped) == H5S_SEL_ALL && countIn(mapped) > countIn(target)) {
        leaveOutAppendedRows(mapped, shape, target);
    }
    require(countIn(mapped) == countIn(target));
    if (countIn(mapped) > 1)
        mapped = Handle(H5Sselect_project_intersection(target, mapped, selection));
    require(H5Sselect_valid(mapped) > 0);
    return mapped;
}

void requireSourcesAt(int depth, hid_t dataset, hid_t creation, hid_t selection, std::vector<Handle>& kept);

void requireBlock(int depth, const Mapping& mapping, hsize_t block, Handle target, hid_t selection,
                  std::vector<Handle>& kept) {
    std::optional<Handle> source = mapping.open(block);
    if (!source)
        return;
    within("its source " + mapping.label(block), [&] {
        const Handle creation(H5Dget_create_plist(*source));
        if (H5Pget_external_count(creation) != 0)
            fail(ErrorKind::Unsupported, "it has external storage, which is not supported in a source");
        const Handle part = partRead(mapping, std::move(target), *source, selection);
        if (countIn(part) > 0 && H5Pget_layout(creation) == H5D_CHUNKED)
            checkChunks(*source, creation, part);
        if (countIn(part) > 0 && H5Pget_layout(creation) == H5D_VIRTUAL)
            requireSourcesAt(depth + 1, kept.emplace_back(std::move(*source)), creation, part, kept);
    });
}

void requireSourcesAt(int depth, hid_t dataset, hid_t creation, hid_t selection, std::vector<Handle>& kept) {
    constexpr int deepest = 8;
    if (depth > deepest)
        fail(ErrorKind::OverLimit, "virtual datasets lie inside each other beyond the limit of {}", deepest);
    for (const Mapping& mapping : mappingsOf(dataset, creation)) {
        Handle target = mapping.target();
        const auto endless = EndlessSelection::of(target);
        if (endless && mapping.isPattern()) {
            if (depth > 0) // libhdf5 1.10 fails on it, and 2.0 gives zeros.
                fail(ErrorKind::Unsupported,
                     "it has a pattern of sources, which is not supported in a source");
            for (auto [block, end] = endless->blocksNear(selection); block < end; ++block) {
                noteProgress();
                if (Handle part = endless->block(block); overlap(part, selection))
                    requireBlock(depth, mapping, block, std::move(part), selection, kept);
            }
        } else if (endless || overlap(target, selection)) {
            requireBlock(depth, mapping, 0, std::move(target), selection, kept);
        }
    }
}

} // namespace

std::vector<Handle> requireSources(hid_t dataset, hid_t creation, hid_t selection) {
    std::vector<Handle> kept;
    requireSourcesAt(0, dataset, creation, selection, kept);
    return kept;
}

std::vector<std::string> sourceFiles(hid_t dataset, hid_t creation) {
    std::vector<std::string> files;
    for (const Mapping& mapping : mappingsOf(dataset, creation)) {
        noteProgress();
        files.push_back(mapping.file(0));
        for (hsize_t block = 1; mapping.file(0) != mapping.file(1); ++block) {
            files.push_back(mapping.file(block));
            if (const auto source = capture([&] { return mapping.open(block).has_value(); });
                !source || !*source)
                break;
        }
    }
    return files;
}

void requireSourcesOfShape(hid_t dataset, hid_t creation) {
    for (const Mapping& mapping : mappingsOf(dataset, creation)) {
        if (!EndlessSelection::of(mapping.target()))
            continue;
        for (hsize_t block = 0; mapping.open(block) && mapping.isPattern();)
            ++block;
    }
    takeCause();
}

} // namespace tg::hdf5
