#include "core/formats/zarr/codecs/shuffle_size.h"

#include "core/formats/zarr/data_type.h"

#include <algorithm>

namespace tg::zarr {
namespace {

/// To zarr-python, a size of 0 means no shuffling. Unlike netCDF-C, it neither begins with the version
/// nor names the axes in an attribute, which outlasts a rewriting of the metadata.
bool isFromNetcdf(const Node& array) {
    return array.metadata.items.front().key == "zarr_format" ||
           std::ranges::any_of(array.attributes, [](const auto& attribute) {
               return attribute.first == "_ARRAY_DIMENSIONS" || attribute.first == "_nczarr_array";
           });
}

int64_t netcdfItemSize(const Node& array) {
    const int64_t size = itemLayoutOf(array, {}).size;
    // It stores a string in a fixed width, but takes the size of the pointer that holds it in memory.
    constexpr int64_t pointerSize = 8;
    return array.metadata.textAt("dtype").starts_with("|S") && size > 1 ? pointerSize : size;
}

void settle(Json& codec, const Node& array) {
    if (codec.textAt("id") != "shuffle")
        return;
    const Json* given = codec.find("elementsize");
    if (given && (given->text != "0" || (given->kind != Json::Kind::String && !isFromNetcdf(array))))
        return;
    std::erase_if(codec.items, [](const Json& setting) { return setting.key == "elementsize"; });
    codec.items.push_back({.key = "elementsize", .text = std::to_string(netcdfItemSize(array))});
}

} // namespace

Json withShuffleSizes(const Node& array) {
    Json metadata = array.metadata;
    for (Json& member : metadata.items) {
        if (member.key == "compressor")
            settle(member, array);
        for (Json& filter : member.key == "filters" ? member.items : std::span<Json>())
            settle(filter, array);
    }
    return metadata;
}

} // namespace tg::zarr
