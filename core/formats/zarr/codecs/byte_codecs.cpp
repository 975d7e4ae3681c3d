#include "core/array/shape.h"
#include "core/base/error.h"
#include "core/formats/zarr/codecs/codec.h"

#include <QtEndian>

#include <algorithm>
#include <array>

namespace tg::zarr {
namespace {

/// Those that numcodecs stores in the form that the codec of the same name decodes.
constexpr auto unframedCodecs = std::to_array<std::string_view>(
    {"gzip", "zlib", "zstd", "blosc", "bz2", "lzma", "shuffle", "crc32", "crc32c", "adler32", "fletcher32"});

/// numcodecs puts the size before the block.
Bytes decodeSizedLz4(const Bytes& stored, ExpectedSize expected) {
    constexpr int64_t sizeBytes = 4;
    if (stored.size() < sizeBytes)
        fail(ErrorKind::Truncated, "it is truncated: its LZ4 data has no header");
    const int32_t stated = qFromLittleEndian<qint32>(stored.data());
    expected.requireRoom("LZ4", stated);
    return codecNamed("lz4")->decode(stored.part(sizeBytes, stored.size() - sizeBytes),
                                     ExpectedSize::exactly(stated), {});
}

/// As Python's lzma module takes them.
std::vector<LzmaFilter> lzmaFiltersIn(const Json& list) {
    if (list.list().size() > LzmaFilter::longestChain)
        list.failNot("a short list");
    std::vector<LzmaFilter> filters;
    for (const Json& filter : list.list()) {
        const auto option = [&](std::string_view name) -> std::optional<uint32_t> {
            const std::optional<Json> given = filter.find(name);
            return given ? std::optional(static_cast<uint32_t>(given->size())) : std::nullopt;
        };
        filters.push_back({filter.at("id").unsignedInteger(), option("preset"), option("dict_size"),
                           option("lc"), option("lp"), option("pb"), option("dist"), option("start_offset")});
        if (!filters.back().hasValidPreset())
            filter.failNot("a filter with a valid preset");
    }
    return filters;
}

CodecSettings translateSettings(std::string_view name, const Json& settings) {
    if (name == "shuffle") {
        const std::optional<Json> given = settings.find("elementsize");
        return {.itemSize = given ? given->integer() : 4};
    }
    if (name == "crc32c")
        return {.isChecksumFirst = settings.textAt("location") == "start"};
    if (name == "crc32" || name == "adler32")
        return {.isChecksumFirst = settings.textAt("location") != "end"};
    if (name == "lzma" && settings.textAt("format") == "3") // Python's FORMAT_RAW.
        return {.lzmaFilters = lzmaFiltersIn(settings.at("filters"))};
    return {};
}

} // namespace

std::optional<Codec> byteCodecNamed(std::string_view name, const Json& settings) {
    if (name == "lz4")
        return Codec{decodeSizedLz4};
    if (std::ranges::count(unframedCodecs, name) == 0)
        return std::nullopt;
    const ByteCodec* shared = codecNamed(name);
    Codec codec{
        [shared, translated = translateSettings(name, settings)](const Bytes& stored, ExpectedSize expected) {
            return shared->decode(stored, expected, translated);
        }};
    if (shared->addedBytes)
        codec.storedSize = [shared](int64_t size) { return checkedAdd(size, *shared->addedBytes); };
    return codec;
}

} // namespace tg::zarr
