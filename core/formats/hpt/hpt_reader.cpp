#include "core/formats/hpt/hpt.h"
#include "core/formats/hpt/hpt_header.h"
#include "core/source/listed_source.h"
#include "core/text/text.h"

#include <algorithm>
#include <charconv>

namespace tg {
namespace {

int64_t totalOf(const std::vector<Segment>& chunks, int64_t Segment::*field) {
    int64_t total = 0;
    for (const Segment& chunk : chunks)
        total = checkedAdd(total, chunk.*field);
    return total;
}

std::optional<DType> dtypeOf(const HptEntry& entry) {
    if (entry.dtype == "isize" || entry.dtype == "usize") {
        // The writer's pointer width is not recorded, so it has to follow from the lengths.
        const bool isNarrow = entry.size > 0 && totalOf(entry.chunks, &Segment::size) / entry.size == 4;
        if (entry.dtype == "isize")
            return isNarrow ? DType::Int32 : DType::Int64;
        return isNarrow ? DType::UInt32 : DType::UInt64;
    }
    const auto* type = std::ranges::find(hptTypes, entry.dtype, &HptType::name);
    return type != hptTypes.end() ? std::optional(type->dtype) : std::nullopt;
}

std::optional<DeflateFrame> frameOf(const std::string& codec) {
    if (codec == "NoCompression")
        return std::nullopt;
    if (codec == "Deflate")
        return DeflateFrame::Raw;
    if (codec == "Zlib" || codec == "Gzip")
        return codec == "Zlib" ? DeflateFrame::Zlib : DeflateFrame::Gzip;
    fail(ErrorKind::Unsupported, "the codec {} is unknown", inQuotes(codec));
}

/// The header has no checksum, but it says most things twice.
void requireConsistent(const HptEntry& entry, int64_t itemSize, int64_t headerOffset) {
    if (entry.size != elementCount(entry.shape) || entry.strides != rowMajorStrides(entry.shape))
        fail(ErrorKind::Damaged,
             "its header entry is damaged: size {} and strides {} do not match the shape {}", entry.size,
             formatShape(entry.strides), formatShape(entry.shape));
    if (const int64_t bytes = totalOf(entry.chunks, &Segment::size); bytes != entry.size * itemSize)
        fail(ErrorKind::Damaged,
             "its header entry is damaged: the chunks hold {} bytes, but the shape {} needs {}", bytes,
             formatShape(entry.shape), entry.size * itemSize);
    const int64_t rowBytes = (entry.shape.empty() ? 1 : entry.shape.back()) * itemSize;
    int64_t before = 0;
    for (size_t i = 0; i < entry.chunks.size(); before += entry.chunks[i++].size) {
        const Segment& chunk = entry.chunks[i];
        if (chunk.offset < hptFirstChunk || chunk.storedBytes > headerOffset - chunk.offset)
            fail(ErrorKind::Damaged,
                 "chunk {} claims {} bytes at offset {}, outside the data, which ends at offset {}", i,
                 chunk.storedBytes, chunk.offset, headerOffset);
        if (chunk.size > 0 && checkedMultiply(entry.firstRows[i], rowBytes) != before)
            fail(ErrorKind::Damaged, "chunk {} at offset {} claims to begin at row {}, but follows {} rows",
                 i, chunk.offset, entry.firstRows[i], before / rowBytes);
    }
}

Strided layoutOf(const HptEntry& entry, int64_t itemSize, const ByteSourcePtr& file) {
    // The endian field is only a label: Hpt never swaps the bytes.
    Strided layout{file, 0, rowMajorStrides(entry.shape, itemSize), itemSize, Encoding::LittleEndian};
    const std::optional<DeflateFrame> frame = frameOf(entry.codec);
    const auto hasGap = [](const Segment& a, const Segment& b) { return a.offset + a.size != b.offset; };
    const auto isPlain = [](const Segment& chunk) { return chunk.size == chunk.storedBytes; };
    if (!frame && !entry.chunks.empty() && std::ranges::all_of(entry.chunks, isPlain) &&
        std::ranges::adjacent_find(entry.chunks, hasGap) == entry.chunks.end())
        layout.offset = entry.chunks.front().offset;
    else
        layout.source = segmentedSource(file, frame, entry.chunks);
    return layout;
}

Storage storageOf(const HptEntry& entry) {
    const auto count =
        std::ranges::count_if(entry.chunks, [](const Segment& chunk) { return chunk.size > 0; });
    Storage storage{entry.codec == "NoCompression" ? "" : entry.codec, formatCount(count),
                    totalOf(entry.chunks, &Segment::storedBytes)};
    if (count > 1)
        storage.chunks += " × " + formatCount(entry.firstRows[1], "row");
    return storage;
}

Array arrayFrom(const HptEntry& entry, const ByteSourcePtr& file, int64_t headerOffset) {
    Array array{.name = entry.name};
    std::string typeName = entry.dtype.empty() ? "unknown" : entry.dtype;
    const auto outcome = attempt([&] {
        const std::optional<DType> dtype = dtypeOf(entry);
        if (dtype)
            typeName = dtypeName(array.dtype = *dtype);
        validateShape(entry.shape, dtypeSize(array.dtype));
        array.shape = entry.shape;
        if (entry.fault)
            throw *entry.fault;
        array.header = {
            {"dtype", entry.dtype}, {"strides", formatIndex(entry.strides)}, {"endian", entry.endian}};
        if (!entry.chunks.empty())
            array.header.emplace_back("data offset", entry.chunks.front().offset);
        array.storage = storageOf(entry);
        if (!dtype)
            fail(ErrorKind::Unsupported, "the dtype {} is not one of Hpt's own", inQuotes(entry.dtype));
        requireConsistent(entry, dtypeSize(*dtype), headerOffset);
        array.layout = layoutOf(entry, dtypeSize(*dtype), file);
    });
    if (!outcome)
        array.layout = Unreadable{outcome.error(), typeName};
    return array;
}

int64_t findHeader(const Input& input, int64_t fileSize) {
    if (std::ssize(input.head) < hptFirstChunk)
        fail(ErrorKind::Truncated, "the file is truncated: it ends at offset {}, inside its first {} bytes",
             fileSize, hptFirstChunk);
    std::string_view digits = std::string_view(input.head).substr(hptMagic.size(), hptOffsetDigits);
    if (digits == "FASTTENSORHPLACEHOLD")
        fail(ErrorKind::Truncated,
             "the file is incomplete: saving was interrupted before the header was written");
    digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
    int64_t offset = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), offset);
    if (error != std::errc() || end != digits.data() + digits.size() || offset < hptFirstChunk)
        fail(ErrorKind::Damaged,
             "the file is damaged: offset 10 should give the header's offset, but holds {}",
             inQuotes(digits));
    if (offset >= fileSize)
        fail(ErrorKind::Truncated,
             "the file is truncated, or saving was interrupted: its header belongs at offset {}, but it has "
             "only {} bytes",
             offset, fileSize);
    return offset;
}

bool recognises(const Input& input, Job&) {
    return input.head.starts_with(hptMagic);
}

SourcePtr open(const Input& input, Job& job) {
    const ByteSourcePtr& file = input.file.bytes;
    const int64_t fileSize = file->size(job);
    const int64_t headerOffset = findHeader(input, fileSize);
    if (fileSize - headerOffset > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the header's {} bytes are over the limit of 256 MiB",
             fileSize - headerOffset);
    const Bytes text = file->fetch(headerOffset, fileSize - headerOffset, job);
    const HptHeader header = within(fmt::format("the header at offset {}", headerOffset),
                                    [&] { return parseHptHeader(text.text()); });

    Listing listing{.format = "hpt", .attributes = {{"header kind", header.isMap ? "map" : "struct"}}};
    listing.attributes.append(header.values);
    for (const HptEntry& entry : header.entries)
        listing.arrays.push_back(arrayFrom(entry, file, headerOffset));
    if (header.entries.empty() && headerOffset > hptFirstChunk)
        fail(ErrorKind::Damaged,
             "the header at offset {} is damaged: it describes none of the data before it", headerOffset);
    return listedSource(std::move(listing));
}

} // namespace

const Format hptFormat{recognises, open};

} // namespace tg
