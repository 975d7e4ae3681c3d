#pragma once

#include "core/array/array.h"
#include "core/formats/tiff/directory.h"

namespace tg::tiff {

enum class Codec { None, Fax, Lzw, Jpeg, Deflate, PackBits, Lzma, Zstd, Other };
enum SampleFormat {
    UnsignedInteger = 1,
    SignedInteger,
    FloatingPoint,
    Untyped,
    ComplexInteger,
    ComplexFloat
};
enum Photometric { MinIsWhite, MinIsBlack, Rgb, Palette, Cmyk = 5, YCbCr };

/// The axes of a page, outermost first. Samples lie either in planes of their own, or together.
enum PageAxis : size_t { Planes, Depth, Rows, Columns, Samples };
using PageShape = std::array<int64_t, 5>;

/// How a page's pixels are stored. A segment is a strip or a tile.
struct PageFormat {
    PageShape shape{};
    PageShape segment{};
    bool isTiled = false;
    int64_t bits = 1;
    int64_t sampleFormat = UnsignedInteger;
    bool hasMixedSamples = false;
    int64_t photometric = MinIsBlack;
    bool isSubsampled = false;
    int64_t compression = 1;
    int64_t predictor = 1;
    bool hasReversedBits = false;
    int64_t faxOptions = 0;

    auto operator<=>(const PageFormat&) const = default;

    /// Nothing if we have none for its samples.
    std::optional<DType> dtype() const;
    Codec codec() const;
    std::string compressionName() const;
    /// Throws, with the reason, unless its pixels can be read. The members below rely on that.
    void requireReadable() const;
    /// Whether its segments hold values just as memory does, but for the byte order.
    bool isPlain() const;

    /// Of one row of a segment, decompressed.
    int64_t rowBytes() const { return divideUp(segment[Columns] * segment[Samples] * bits, 8); }
    int64_t segmentsAlong(PageAxis axis) const { return divideUp(shape[axis], segment[axis]); }
    int64_t segmentCount() const;
    /// Of a page that is plain.
    int64_t bytes() const { return elementCount({shape.begin(), shape.end()}) * (bits / 8); }
};

/// Throws Damaged for sizes that no page can have.
PageFormat readPageFormat(const Directory& directory, DirectoryReader& reader);

} // namespace tg::tiff
