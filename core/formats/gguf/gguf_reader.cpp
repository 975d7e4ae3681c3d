#include "core/formats/gguf/ggml_types.h"
#include "core/formats/gguf/gguf.h"
#include "core/formats/gguf/gguf_header.h"
#include "core/formats/gguf/gguf_parts.h"
#include "core/formats/support/cut_short.h"
#include "core/formats/support/lone_array.h"
#include "core/io/bytes/block_source.h"
#include "core/source/listed_source.h"
#include "core/text/text.h"

namespace tg {
namespace {

BlockCode dequantising(const GgmlType& type) {
    return {type.blockBytes, type.blockValues * 4,
            [&type](int64_t, const uint8_t* block, std::span<uint8_t> plain, Job&) {
                auto* values = reinterpret_cast<float*>(plain.data());
                for (size_t at = 0; at < plain.size() / 4; at += type.blockValues, block += type.blockBytes)
                    type.dequantise(block, values + at);
            }};
}

/// Where the bytes of each tensor begin and end.
using Extents = std::vector<std::pair<int64_t, int64_t>>;

/// Fills in `array`, and adds its extent as soon as that is known.
void describe(Array& array, const GgufTensor& tensor, const GgufHeader& header, const ByteSourcePtr& file,
              Extents& extents) {
    const GgmlType* type = ggmlType(tensor.type);
    validateShape(tensor.shape, type && type->dtype ? dtypeSize(*type->dtype) : 1);
    array.shape = tensor.shape;
    if (!type)
        fail(ErrorKind::Unsupported, "the GGUF tensor type {} is unknown, and not supported", tensor.type);
    if (tensor.offset < 0)
        fail(ErrorKind::Damaged, "its header entry is damaged: its offset is negative");
    const int64_t offset = checkedAdd(header.dataOffset, tensor.offset);
    array.header = {{"type", std::string(type->name)}, {"data offset", offset}};
    if (const int64_t row = array.shape.empty() ? 1 : array.shape.back(); row % type->blockValues != 0)
        fail(ErrorKind::Damaged,
             "its header entry is damaged: a row of {} values is not made of blocks of {}", row,
             type->blockValues);
    const int64_t blocks = elementCount(array.shape) / type->blockValues;
    const int64_t bytes = checkedMultiply(blocks, type->blockBytes);
    extents.push_back(bytes > 0 ? std::pair(offset, checkedAdd(offset, bytes)) : Extents::value_type());
    if (type->blockValues > 1)
        array.storage = {array.storage.codec, fmt::format("blocks of {}", type->blockValues), bytes,
                         std::string(type->name)};

    if (!type->dtype)
        fail(ErrorKind::Unsupported, "the GGUF tensor type {} is not supported", type->name);
    const bool isBigEndian = header.order == std::endian::big;
    if (isBigEndian && (type->dequantise || type->dtype == DType::BFloat16))
        fail(ErrorKind::Unsupported,
             "{} is not supported in a big-endian file, as only some writers swap its bytes", type->name);
    array.dtype = *type->dtype;
    const int64_t itemSize = dtypeSize(array.dtype);
    Strided layout{file, offset, rowMajorStrides(array.shape, itemSize), itemSize,
                   isBigEndian ? Encoding::BigEndian : Encoding::LittleEndian};
    if (type->dequantise && blocks > 0)
        layout.source = blockSource(file, std::exchange(layout.offset, 0), blocks, dequantising(*type));
    array.layout = std::move(layout);
    array.origin = {.recipe = ggufRecipe(*type), .key = tensor.name};
}

/// Where the file should end, as its last tensor may be padded or not.
int64_t paddedEnd(int64_t end, int64_t alignment, const ByteSource& file, Job& job) {
    for (const int64_t likely : {end, checkedMultiply(divideUp(end, alignment), alignment)}) {
        if (file.seemsToEndAt(likely, job))
            return likely;
    }
    return std::min(checkedAdd(end, alignment - 1), file.sizeBound());
}

/// How many bytes lie in gaps that are too wide for padding.
int64_t unclaimedBytes(Extents extents, const GgufHeader& header, int64_t fileSize) {
    extents.emplace_back(fileSize, fileSize);
    std::ranges::sort(extents);
    int64_t unclaimed = 0;
    int64_t reached = header.dataOffset;
    for (const auto& [begin, end] : extents) {
        unclaimed += begin - reached >= header.alignment ? begin - reached : 0;
        reached = std::max(reached, end);
    }
    return unclaimed;
}

/// As an attribute alone, such metadata would escape a search.
Array metadataArray(const GgufFloats& floats, const GgufHeader& header, const ByteSourcePtr& file) {
    const int64_t size = dtypeSize(floats.dtype);
    return {.name = floats.key,
            .dtype = floats.dtype,
            .shape = floats.shape,
            .layout =
                Strided{file, floats.offset, rowMajorStrides(floats.shape, size), size,
                        header.order == std::endian::big ? Encoding::BigEndian : Encoding::LittleEndian}};
}

Extents listTensors(Listing& listing, const GgufHeader& header, const StoredFile& file) {
    listing.arrays.clear();
    listing.arrays.reserve(header.tensors.size());
    Extents extents;
    for (const GgufTensor& tensor : header.tensors) {
        Array array{.name = tensor.name, .storage = file.storage};
        if (const auto outcome = attempt([&] { describe(array, tensor, header, file.bytes, extents); });
            !outcome) {
            const GgmlType* type = ggmlType(tensor.type);
            array.layout = Unreadable{outcome.error(), type ? std::string(type->name) : "unknown"};
        }
        listing.arrays.push_back(std::move(array));
    }
    return extents;
}

SourcePtr open(const Input& input, Job& job) {
    const ByteSourcePtr& file = input.file.bytes;
    GgufHeader header = readGgufHeader(file, job);
    Listing listing{.format = "gguf", .attributes = std::move(header.metadata)};
    const Extents extents = listTensors(listing, header, input.file);
    const int64_t end =
        extents.empty() ? 0 : std::ranges::max(extents, {}, &Extents::value_type::second).second;
    requireFileSize(*file, end);
    const PackedValues values = locateValues(
        {}, file, 0, paddedEnd(std::max(end, header.dataOffset), header.alignment, *file, job), job);
    if (values.file != file &&
        extents.size() ==
            header.tensors.size()) // These bytes make sure of the file's end when they are verified.
        listTensors(listing, header, {values.file, input.file.storage});
    if (const int64_t unclaimed = unclaimedBytes(extents, header, values.rest ? file->size(job) : end);
        unclaimed > 0 && extents.size() == header.tensors.size())
        listing.problems.emplace_back(ErrorKind::Damaged, fmt::format("the file has {} outside every tensor",
                                                                      formatCount(unclaimed, "byte")));
    for (const GgufFloats& floats : header.notFinite)
        listing.arrays.push_back(metadataArray(floats, header, input.file.bytes));
    addOtherGgufParts(listing, input, job);
    return listedSource(std::move(listing));
}

/// A note may begin with the word too, but a version has bytes of zero.
bool recognises(const Input& input, Job&) {
    return input.head.starts_with("GGUF") && (input.head.size() < 8 || input.head.find('\0') < 8);
}

} // namespace

const Format ggufFormat{recognises, open};

} // namespace tg
