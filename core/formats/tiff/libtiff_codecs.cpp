#include "core/formats/tiff/segments.h"
#include "core/io/pictures/libtiff_file.h"

#include <tiff.h>

namespace tg::tiff {
namespace {

/// Whether JPEG's colours are to become RGB. A stream with a JFIF marker is YCbCr whatever the page says.
bool isJpegOfYCbCr(const PageFormat& format, const StoredSegment& segment) {
    const bool isJfif = segment.bytes.size() > 10 && segment.bytes.text().substr(6, 4) == "JFIF";
    return format.codec() == Codec::Jpeg && format.segment[Samples] == 3 &&
           (format.photometric == YCbCr || (format.photometric == Rgb && isJfif));
}

/// A little-endian TIFF whose one strip is the segment.
std::string fileOfSegment(const PageFormat& format, const StoredSegment& segment) {
    // LZW and PackBits know only bytes.
    const bool hasPixels = format.codec() == Codec::Jpeg || format.codec() == Codec::Fax;
    constexpr int64_t dataOffset = 256;
    std::vector<std::pair<Tag, int64_t>> fields{
        {Tag::ImageWidth, hasPixels ? format.segment[Columns] : format.rowBytes()},
        {Tag::ImageLength, segment.rows},
        {Tag::BitsPerSample, hasPixels ? format.bits : 8},
        {Tag::Compression, format.compression},
        {Tag::Photometric, isJpegOfYCbCr(format, segment) ? YCbCr : MinIsBlack},
        {Tag::StripOffsets, dataOffset},
        {Tag::SamplesPerPixel, hasPixels ? format.segment[Samples] : 1},
        {Tag::RowsPerStrip, segment.rows},
        {Tag::StripByteCounts, segment.bytes.size()}};
    if (format.faxOptions != 0)
        fields.emplace_back(Tag::T4Options, format.faxOptions);
    // Fewer bytes would have to lie in the directory, and hold no table.
    if (segment.jpegTables.size() > 4)
        fields.emplace_back(Tag::JpegTables, dataOffset + segment.bytes.size());

    std::string file("II*\0\x08\0\0\0", 8);
    const auto put = [&](uint64_t number, int bytes) {
        for (int i = 0; i < bytes; ++i)
            file += static_cast<char>(number >> 8 * i);
    };
    put(fields.size(), 2);
    for (const auto& [tag, value] : fields) {
        put(static_cast<uint16_t>(tag), 2);
        put(tag == Tag::JpegTables ? TIFF_UNDEFINED : TIFF_LONG, 2);
        put(tag == Tag::JpegTables ? segment.jpegTables.size() : 1, 4);
        put(value, 4);
    }
    file.resize(dataOffset);
    return file.append(segment.bytes.text()).append(segment.jpegTables);
}

/// Keeps a false size from taking memory that the stored bytes could never fill.
void requirePossible(const PageFormat& format, const StoredSegment& segment) {
    constexpr int64_t widestFax = MiB;
    const bool isFax = format.codec() == Codec::Fax;
    if (isFax && format.segment[Columns] > widestFax)
        fail(ErrorKind::OverLimit, "its rows are over the limit of {} pixels for CCITT",
             formatCount(widestFax));
    // A fax takes at least a bit for a row.
    const int64_t bestRatio = isFax                               ? 8 * format.rowBytes()
                              : format.codec() == Codec::PackBits ? 64
                                                                  : 4 * KiB;
    if (const int64_t bytes = segment.rows * format.rowBytes();
        bytes > std::max(4 * MiB, segment.bytes.size() * bestRatio))
        fail(ErrorKind::Damaged,
             "it is damaged: its {} data is too short, and cannot hold the stated {} bytes",
             format.compressionName(), bytes);
}

} // namespace

Bytes decompressWithLibtiff(const PageFormat& format, const StoredSegment& segment) {
    requirePossible(format, segment);
    pictures::File file(Bytes::from(fileOfSegment(format, segment)));
    pictures::LibtiffFile strip(file, format.compressionName());
    if (isJpegOfYCbCr(format, segment))
        strip.convertJpegColours();
    return strip.decodeSegment(0, segment.rows, segment.usedRows, format.rowBytes());
}

} // namespace tg::tiff
