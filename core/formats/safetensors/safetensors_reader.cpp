#include "core/base/limits.h"
#include "core/formats/safetensors/safetensors.h"
#include "core/formats/support/cut_short.h"
#include "core/formats/support/lone_array.h"
#include "core/io/bytes/block_source.h"
#include "core/source/lazy_listing.h"
#include "core/text/json.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QtEndian>

#include <algorithm>

namespace tg {
namespace {

constexpr int64_t lengthBytes = 8;

/// Where in the file an array lies.
struct Extent {
    int64_t begin;
    int64_t end;
    size_t array;
    auto operator<=>(const Extent&) const = default;
};

/// Fills in all that the header says of `array`. Its bytes are attached once they are known to exist.
Extent describe(Array& array, const Json& entry, int64_t dataOffset) {
    const std::string_view typeName = entry.at("dtype").string();
    const auto* type = std::ranges::find(safetensorsTypes, typeName, &SafetensorsType::name);
    const bool isKnown = type != safetensorsTypes.end();
    Shape shape = entry.at("shape").sizes();
    validateShape(shape, isKnown ? dtypeSize(type->dtype) : 1);
    array.shape = std::move(shape);
    const Shape offsets = entry.at("data_offsets").sizes();
    if (offsets.size() != 2 || offsets[0] > offsets[1])
        fail(ErrorKind::Damaged, "its header entry is damaged: 'data_offsets' is not a rising pair");
    const Extent extent{checkedAdd(dataOffset, offsets[0]), checkedAdd(dataOffset, offsets[1]), 0};
    array.header = {{"dtype", typeName}, {"data offset", extent.begin}};
    if (!isKnown) {
        array.layout = Unreadable{
            {ErrorKind::Unsupported, fmt::format("the safetensors dtype {} is unknown", inQuotes(typeName))},
            std::string(typeName)};
        return extent;
    }
    array.dtype = type->dtype;
    __extension__ const __int128 bits = __int128{elementCount(array.shape)} * type->bits;
    if (bits % 8 != 0 || bits / 8 != extent.end - extent.begin)
        fail(ErrorKind::Damaged, "its header entry is damaged: it has {} bytes, but {} of shape {} needs {}",
             extent.end - extent.begin, typeName, formatShape(array.shape), static_cast<double>(bits) / 8);
    const int64_t itemSize = dtypeSize(array.dtype);
    array.layout = Strided{nullptr, extent.begin, rowMajorStrides(array.shape, itemSize), itemSize};
    return extent;
}

void attach(Array& array, const Extent& extent, const ByteSourcePtr& file) {
    auto* layout = std::get_if<Strided>(&array.layout);
    if (!layout)
        return;
    layout->source = file;
    const int bits = std::ranges::find(safetensorsTypes, array.dtype, &SafetensorsType::dtype)->bits;
    if (bits >= 8)
        return;
    const BlockCode code = bitUnpacking(bits);
    const int64_t bytes = extent.end - extent.begin;
    layout->source = blockSource(file, extent.begin, bytes / code.storedBytes, code);
    layout->offset = 0;
    array.header.emplace_back("packing", fmt::format("{} bits each, the first value lowest", bits));
    array.storage.storedBytes = array.storage.storedBytes.value_or(bytes);
}

/// A header's entries, from which each array is described when it is wanted.
struct Tensors {
    std::vector<Json> entries;
    int64_t dataOffset = 0;
    StoredFile file;
    std::shared_ptr<const Attributes> metadata;
    /// For each entry whose bytes another has too, that other.
    std::map<size_t, size_t> overlaps;

    Array arrayAt(size_t position) const {
        Array array{.name = std::string(entries[position].key()), .storage = file.storage};
        array.origin = {.recipe = loadWithSafetensors, .key = array.name, .exportedAttributes = metadata};
        try {
            attach(array, describe(array, entries[position], dataOffset), file.bytes);
        } catch (const Error& error) {
            array.layout = Unreadable{error, array.dtype == DType::UInt8 ? "unknown" : ""};
        }
        if (const auto other = overlaps.find(position); other != overlaps.end() && !array.problem())
            array.layout = Unreadable{
                {ErrorKind::Damaged, fmt::format("its header entry is damaged: its bytes overlap those of {}",
                                                 inQuotes(entries[other->second].key().substr(0, 200)))}};
        return array;
    }
};

/// Tensors must fill the data exactly. Gives the number of bytes before the last one's end that none holds.
int64_t findOverlaps(std::vector<Extent> extents, Tensors& tensors) {
    std::erase_if(extents, [](const Extent& extent) { return extent.begin == extent.end; });
    std::ranges::sort(extents);
    int64_t unclaimed = 0;
    Extent furthest{tensors.dataOffset, tensors.dataOffset, 0};
    for (const Extent& extent : extents) {
        if (extent.begin < furthest.end) {
            tensors.overlaps.try_emplace(extent.array, furthest.array);
            tensors.overlaps.try_emplace(furthest.array, extent.array);
        }
        unclaimed += std::max<int64_t>(0, extent.begin - furthest.end);
        if (extent.end > furthest.end)
            furthest = extent;
    }
    return unclaimed;
}

/// Spaces follow it, which spares the parser a copy.
Bytes readHeader(const Input& input, Job& job) {
    const auto length = qFromLittleEndian<quint64>(input.head.data());
    if (length > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the safetensors header's {} bytes are over the limit of 256 MiB", length);
    input.file.bytes->require(lengthBytes, static_cast<int64_t>(length), "the safetensors header");
    constexpr int64_t spaces = 256;
    Bytes header = Bytes::allocate(static_cast<int64_t>(length) + spaces);
    input.file.bytes->read(lengthBytes, header.writable().first(length), job);
    std::ranges::fill(header.writable().last(spaces), ' ');
    return header;
}

SourcePtr open(const Input& input, Job& job) {
    const ByteSourcePtr& file = input.file.bytes;
    const auto tensors = std::make_shared<Tensors>();
    const Json::Items entries = [&] {
        const Bytes header = readHeader(input, job);
        return within("the safetensors header", [&] {
            return Json::parse(header.text(), "the text, which is truncated or damaged,").items();
        });
    }();
    tensors->dataOffset = lengthBytes + qFromLittleEndian<qint64>(input.head.data());

    Listing listing{.format = "safetensors"};
    LazyArrays arrays{.describe = [tensors](size_t position) { return tensors->arrayAt(position); }};
    tensors->entries.reserve(entries.size());
    arrays.names.reserve(tensors->entries.capacity());
    std::vector<Extent> extents;
    int64_t end = tensors->dataOffset;
    Array scratch;
    for (const Json& entry : entries) {
        job.checkCancelled();
        if (entry.key() == safetensorsMetadataKey) {
            listing.attributes = Attributes::ofMembers(entry.detached());
            continue;
        }
        if (const Result<Extent> extent =
                attempt([&] { return describe(scratch, entry, tensors->dataOffset); })) {
            extents.push_back({extent->begin, extent->end, tensors->entries.size()});
            end = std::max(end, extent->end);
        }
        tensors->entries.push_back(entry);
        arrays.names.push_back(entry.key());
    }
    requireFileSize(*file, end);

    const PackedValues values = locateValues({}, file, 0, end, job);
    tensors->file = StoredFile{values.file, input.file.storage};
    if (!listing.attributes.empty())
        tensors->metadata = std::make_shared<const Attributes>(listing.attributes);
    const bool areAllPlaced = extents.size() == arrays.names.size();
    const int64_t unclaimed =
        findOverlaps(std::move(extents), *tensors) + (values.rest ? file->size(job) - end : 0);
    if (unclaimed > 0 && areAllPlaced)
        listing.problems.emplace_back(
            ErrorKind::Damaged,
            fmt::format("the file has {} outside every tensor, which safetensors does not allow",
                        formatCount(unclaimed, "byte")));
    return listedSource(std::move(listing), std::move(arrays));
}

/// There is no magic number: only a length, which is not text, and then a JSON object.
bool recognises(const Input& input, Job&) {
    if (std::ssize(input.head) <= lengthBytes)
        return false;
    constexpr std::string_view spaces = " \t\r\n";
    const auto isText = [&](unsigned char c) { return c >= ' ' || spaces.find(c) != spaces.npos; };
    const auto length = qFromLittleEndian<quint64>(input.head.data());
    std::string_view json = std::string_view(input.head).substr(lengthBytes, length);
    json.remove_prefix(std::min(json.find_first_not_of(spaces), json.size()));
    const std::string_view start = std::string_view(input.head).substr(0, lengthBytes);
    if (!json.starts_with('{') || (isUtf8(start) && std::ranges::all_of(start, isText)))
        return false;
    return json.find(R"("data_offsets")") != json.npos ||
           (length >= 2 && length <= UINT32_MAX && std::ranges::all_of(json, isText));
}

} // namespace

const Format safetensorsFormat{recognises, open};

} // namespace tg
