#include "core/formats/zarr/codecs/pipeline.h"

#include "core/formats/zarr/values.h"

namespace tg::zarr {
namespace {

/// To zarr-python, a size of 0 means no shuffling. Unlike netCDF-C, it neither begins with the version
/// nor names the axes in an attribute, which outlasts a rewriting of the metadata.
bool isFromNetcdf(const Node& array) {
    return array.metadata.items()[0].key() == "zarr_format" || array.attributes.find("_ARRAY_DIMENSIONS") ||
           array.attributes.find("_nczarr_array");
}

int64_t netcdfItemSize(const Node& array) {
    const int64_t size = itemLayoutOf(array, {}).size;
    // It stores a string in a fixed width, but takes the size of the pointer that holds it in memory.
    constexpr int64_t pointerSize = 8;
    return array.metadata.textAt("dtype").starts_with("|S") && size > 1 ? pointerSize : size;
}

bool isUnsizedShuffle(const Json& codec, const Node& array) {
    if (codec.textAt("id") != "shuffle")
        return false;
    const std::optional<Json> given = codec.find("elementsize");
    return !given || (given->text() == "0" && (given->isString() || isFromNetcdf(array)));
}

} // namespace

bool hasUnsizedShuffle(const Node& array) {
    const auto isUnsized = [&](const Json& codec) { return isUnsizedShuffle(codec, array); };
    const std::optional<Json> filters = array.metadata.find("filters");
    const std::optional<Json> compressor = array.metadata.find("compressor");
    return (filters && std::ranges::any_of(filters->items(), isUnsized)) ||
           (compressor && isUnsized(*compressor));
}

Json withShuffleSize(const Json& codec, const Node& array) {
    if (!isUnsizedShuffle(codec, array))
        return codec;
    return Json::parse(fmt::format(R"({{"elementsize": {}}})", netcdfItemSize(array)), codec.key());
}

} // namespace tg::zarr
