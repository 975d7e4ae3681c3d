#pragma once

#include "core/formats/tiff/page_format.h"

// From the stored bytes of a strip or a tile to values.
namespace tg::tiff {

struct StoredSegment {
    Bytes bytes;
    /// How many rows it has, and how many of those lie inside the page.
    int64_t rows = 0;
    int64_t usedRows = 0;
    /// It is the last strip of a plane, which some writers fill up.
    bool mayBePadded = false;
    std::string_view jpegTables;
};

/// At least its used rows, each of `format.rowBytes()`.
Bytes decompress(const PageFormat& format, const StoredSegment& segment);

/// The same for LZW, PackBits, CCITT and JPEG. libtiff is shown a file of this one segment, whose directory
/// we write, so that it parses nothing else of the user's.
Bytes decompressWithLibtiff(const PageFormat& format, const StoredSegment& segment);

/// Undoes the predictor, the byte order and the packing of one row. `out` takes its first values.
void unpackRow(const PageFormat& format, std::endian order, const uint8_t* row, std::span<uint8_t> out);

} // namespace tg::tiff
