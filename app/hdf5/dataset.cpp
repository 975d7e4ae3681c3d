#include "app/hdf5/dataset.h"

#include "app/hdf5/dimension_scales.h"
#include "app/hdf5/types.h"
#include "app/hdf5/value_text.h"
#include "app/hdf5/virtual_sources.h"
#include "core/base/limits.h"

#include <array>

namespace tg::hdf5 {
namespace {

void addExternalFiles(hid_t creation, wire::Dataset& out) {
    for (int i = 0; i < checked(H5Pget_external_count(creation)); ++i) {
        std::array<char, 4 * KiB> name{};
        off_t offset = 0;
        hsize_t size = 0;
        checked(H5Pget_external(creation, i, name.size() - 1, name.data(), &offset, &size));
        wire::Extent& extent = *out.add_extents();
        extent.set_file(name.data());
        extent.set_offset(offset);
        extent.set_size(static_cast<int64_t>(std::min<hsize_t>(size, INT64_MAX)));
    }
}

void addFill(hid_t dataset, hid_t creation, hid_t type, wire::Dataset& out) {
    if (!hasFillValue(creation))
        return;
    if (out.item_size() > 64 * KiB)
        fail(ErrorKind::Damaged, "it is damaged: its items are larger than a fill value can be");
    const Handle one(H5Screate(H5S_SCALAR));
    Items fill(type, one);
    checked(H5Pget_fill_value(creation, type, fill.data()));
    wire::Fact& fact = *out.add_header();
    fact.set_name("fill value");
    setValue(fact, type, fill.data(), {}, dataset);
    out.set_defines_fill(true);
    if (!holdsPointers(type))
        out.set_fill(fill.data(), out.item_size());
}

/// libhdf5 trusts the shape, and would read whatever lies beyond the values.
int64_t requireStoredSize(hid_t dataset, hid_t type, const wire::Dataset& out) {
    const auto stored = static_cast<int64_t>(H5Dget_storage_size(dataset));
    const int64_t needed = checkedMultiply(elementCount(toShape(out.shape())), out.item_size());
    if (needed > 0 && (holdsPointers(type) ? stored < needed / 4 : stored != needed))
        fail(ErrorKind::Damaged, "it is damaged: its shape needs {} bytes, but {} are stored", needed,
             stored);
    return stored;
}

wire::Dataset::Layout describeStorage(hid_t dataset, hid_t creation, hid_t type, wire::Dataset& out) {
    switch (checked(H5Pget_layout(creation))) {
    case H5D_COMPACT:
        requireStoredSize(dataset, type, out);
        return wire::Dataset::COMPACT;
    case H5D_CHUNKED: {
        const Shape chunk = chunkShapeIn(creation);
        out.mutable_chunk()->Add(chunk.begin(), chunk.end());
        addFilters(creation, out.mutable_filters());
        return wire::Dataset::CHUNKED;
    }
    case H5D_CONTIGUOUS:
        break;
    default:
        requireSourcesOfShape(dataset, creation);
        return wire::Dataset::VIRTUAL;
    }
    addExternalFiles(creation, out);
    if (!out.extents().empty())
        return wire::Dataset::EXTERNAL;
    // H5Dget_offset cannot tell: it adds the user block's size even to its mark for "none".
    if (H5Dget_storage_size(dataset) == 0)
        return wire::Dataset::UNALLOCATED;
    wire::Extent& extent = *out.add_extents();
    extent.set_size(requireStoredSize(dataset, type, out));
    extent.set_offset(static_cast<int64_t>(H5Dget_offset(dataset)));
    return wire::Dataset::CONTIGUOUS;
}

void addDimensions(hid_t space, wire::Dataset& out) {
    std::vector<hsize_t> limits(checked(H5Sget_simple_extent_ndims(space)));
    checked(H5Sget_simple_extent_dims(space, nullptr, limits.data()));
    for (const hsize_t limit : limits)
        out.add_dimensions()->set_unlimited(limit == H5S_UNLIMITED);
}

} // namespace

wire::Dataset describeDataset(hid_t dataset, bool withAttributes) {
    wire::Dataset out;
    const Handle type(H5Dget_type(dataset));
    const Handle space(H5Dget_space(dataset));
    const Handle creation(H5Dget_create_plist(dataset));
    const Shape shape = shapeOfSpace(space);
    out.mutable_shape()->Add(shape.begin(), shape.end());
    out.set_item_size(sizeOf(type));
    for (Member& member : membersOf(type))
        *out.add_fields() = std::move(member.field);
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        addFact(out.mutable_header(), "dataspace", "null");
    else
        out.set_layout(describeStorage(dataset, creation, type, out));
    addFill(dataset, creation, type, out);
    addDimensions(space, out);
    if (withAttributes) { // One that is damaged spoils no values, and is reported with the others.
        attempt([&] { addLabels(dataset, out); });
        attempt([&] { addScales(dataset, out); });
    }
    return out;
}

std::optional<wire::Dataset> describeLongAttribute(hid_t attribute) {
    const Handle type(H5Aget_type(attribute));
    const Shape shape = shapeOfSpace(Handle(H5Aget_space(attribute)));
    const int64_t items = elementCount(shape);
    // Dimension scales list their users by reference and number.
    if (checkedMultiply(items, sizeOf(type)) <= mostValuesInText || H5Tdetect_class(type, H5T_REFERENCE) > 0)
        return std::nullopt;
    wire::Dataset out;
    bool isLong = false;
    for (Member& member : membersOf(type)) {
        isLong |= member.field.dtype() != "string" &&
                  items * elementCount(toShape(member.field.shape())) > mostValuesInText;
        member.field.set_plain(false);
        *out.add_fields() = std::move(member.field);
    }
    out.set_layout(wire::Dataset::ATTRIBUTE);
    out.mutable_shape()->Add(shape.begin(), shape.end());
    out.set_item_size(sizeOf(type));
    return isLong ? std::optional(out) : std::nullopt;
}

std::vector<std::string> filesNamedBy(hid_t dataset) {
    const Handle creation(H5Dget_create_plist(dataset));
    if (checked(H5Pget_layout(creation)) == H5D_VIRTUAL)
        return sourceFiles(dataset, creation);
    wire::Dataset storage;
    addExternalFiles(creation, storage);
    std::vector<std::string> files;
    for (const wire::Extent& extent : storage.extents())
        files.push_back(extent.file());
    return files;
}

void addFilters(hid_t creation, google::protobuf::RepeatedPtrField<wire::Filter>* filters) {
    for (int i = 0; i < checked(H5Pget_nfilters(creation)); ++i) {
        // libhdf5 takes a larger count for a mistake.
        std::array<unsigned, 256> parameters{};
        size_t count = parameters.size();
        std::array<char, 128> name{};
        wire::Filter& filter = *filters->Add();
        filter.set_id(checked(H5Pget_filter2(creation, i, nullptr, &count, parameters.data(), name.size() - 1,
                                             name.data(), nullptr)));
        filter.set_name(name.data());
        filter.mutable_parameters()->Add(parameters.begin(),
                                         parameters.begin() + std::min(count, parameters.size()));
        filter.set_available(H5Zfilter_avail(filter.id()) > 0);
    }
}

bool hasFillValue(hid_t creation) {
    H5D_fill_value_t state{};
    H5D_fill_time_t time{};
    checked(H5Pfill_value_defined(creation, &state));
    checked(H5Pget_fill_time(creation, &time));
    return state == H5D_FILL_VALUE_USER_DEFINED && time != H5D_FILL_TIME_NEVER;
}

Shape chunkShapeIn(hid_t creation) {
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int rank = checked(H5Pget_chunk(creation, lengths.size(), lengths.data()));
    return {lengths.begin(), lengths.begin() + std::min(rank, H5S_MAX_RANK)};
}

} // namespace tg::hdf5
