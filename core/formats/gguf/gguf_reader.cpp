#include "core/formats/gguf/ggml_types.h"
#include "core/formats/gguf/gguf.h"
#include "core/formats/gguf/gguf_header.h"
#include "core/formats/gguf/gguf_parts.h"
#include "core/formats/support/cut_short.h"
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
        array.storage = {std::string(type->name), fmt::format("blocks of {}", type->blockValues), bytes};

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

/// How many bytes lie in gaps that are too wide for padding. A compressed file's size is not known yet.
int64_t unclaimedBytes(Extents extents, const GgufHeader& header, const ByteSource& file) {
    if (!file.hints().sequential)
        extents.emplace_back(file.sizeBound(), file.sizeBound());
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

SourcePtr open(const Input& input, Job& job) {
    GgufHeader header = readGgufHeader(input.file.bytes, job);
    Listing listing{.format = "gguf", .attributes = std::move(header.metadata)};
    listing.arrays.reserve(header.tensors.size());
    Extents extents;
    for (const GgufTensor& tensor : header.tensors) {
        Array array{.name = tensor.name, .storage = input.file.storage};
        if (const auto outcome = attempt([&] { describe(array, tensor, header, input.file.bytes, extents); });
            !outcome) {
            const GgmlType* type = ggmlType(tensor.type);
            array.layout = Unreadable{outcome.error(), type ? std::string(type->name) : "unknown"};
        }
        listing.arrays.push_back(std::move(array));
    }
    requireFileSize(*input.file.bytes,
                    extents.empty() ? 0 : std::ranges::max(extents, {}, &Extents::value_type::second).second);
    if (const int64_t unclaimed = unclaimedBytes(extents, header, *input.file.bytes);
        unclaimed > 0 && extents.size() == header.tensors.size())
        listing.problems.emplace_back(ErrorKind::Damaged, fmt::format("the file has {} outside every tensor",
                                                                      formatCount(unclaimed, "byte")));
    for (const GgufFloats& floats : header.notFinite)
        listing.arrays.push_back(metadataArray(floats, header, input.file.bytes));
    addOtherGgufParts(listing, input, job);
    return listedSource(std::move(listing));
}

} // namespace

const Format ggufFormat{[](const Input& input, Job&) { return input.head.starts_with("GGUF"); }, open};

} // namespace tg
