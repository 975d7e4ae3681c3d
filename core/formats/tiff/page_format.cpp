#include "core/formats/tiff/page_format.h"

namespace tg::tiff {
namespace {

struct Compression {
    int64_t code;
    std::string_view name;
    Codec codec = Codec::Other;
};

constexpr auto compressions = std::to_array<Compression>({
    {1, "none", Codec::None},
    {2, "CCITT RLE", Codec::Fax},
    {3, "CCITT Group 3", Codec::Fax},
    {4, "CCITT Group 4", Codec::Fax},
    {5, "LZW", Codec::Lzw},
    {6, "old-style JPEG"},
    {7, "JPEG", Codec::Jpeg},
    {8, "Deflate", Codec::Deflate},
    {32766, "NeXT"},
    {32773, "PackBits", Codec::PackBits},
    {32809, "ThunderScan"},
    {32909, "PixarLog"},
    {32946, "Deflate", Codec::Deflate},
    {33003, "JPEG 2000"},
    {33004, "JPEG 2000"},
    {33005, "JPEG 2000"},
    {34661, "JBIG"},
    {34676, "SGILog"},
    {34677, "SGILog24"},
    {34712, "JPEG 2000"},
    {34887, "LERC"},
    {34892, "lossy JPEG"},
    {34925, "LZMA", Codec::Lzma},
    {34926, "zstd", Codec::Zstd},
    {34927, "WebP"},
    {34933, "PNG"},
    {34934, "JPEG XR"},
    {50000, "zstd", Codec::Zstd},
    {50001, "WebP"},
    {50002, "JPEG XL"},
    {52546, "JPEG XL"},
    {65000, "EER"},
    {65001, "EER"},
    {65002, "EER"},
});

std::optional<DType> integerDtype(int64_t bits, bool isSigned) {
    using enum DType;
    if (bits < 1 || bits > 64)
        return std::nullopt;
    if (bits == 1 && !isSigned)
        return Bool;
    const int size = std::bit_width(static_cast<uint64_t>(bits - 1) / 8);
    return (isSigned ? std::array{Int8, Int16, Int32, Int64}
                     : std::array{UInt8, UInt16, UInt32, UInt64})[size];
}

} // namespace

std::optional<DType> PageFormat::dtype() const {
    if (hasMixedSamples)
        return std::nullopt;
    if (sampleFormat == UnsignedInteger || sampleFormat == Untyped || sampleFormat == SignedInteger)
        return integerDtype(bits, sampleFormat == SignedInteger);
    if (sampleFormat == FloatingPoint && (bits == 16 || bits == 24 || bits == 32 || bits == 64))
        return bits == 16 ? DType::Float16 : bits == 64 ? DType::Float64 : DType::Float32;
    if (sampleFormat == ComplexInteger && (bits == 32 || bits == 64))
        return bits == 32 ? DType::Complex64 : DType::Complex128;
    if (sampleFormat == ComplexFloat && (bits == 64 || bits == 128))
        return bits == 64 ? DType::Complex64 : DType::Complex128;
    return std::nullopt;
}

Codec PageFormat::codec() const {
    const auto* known = std::ranges::find(compressions, compression, &Compression::code);
    return known != compressions.end() ? known->codec : Codec::Other;
}

std::string PageFormat::compressionName() const {
    const auto* known = std::ranges::find(compressions, compression, &Compression::code);
    return known != compressions.end() ? std::string(known->name) : std::to_string(compression);
}

void PageFormat::requireReadable() const {
    using enum ErrorKind;
    if (codec() == Codec::Other)
        fail(Unsupported, "its compression, {}, is not supported", compressionName());
    if (hasMixedSamples)
        fail(Unsupported, "samples that differ in width or type, as those of RGB565 do, are not supported");
    if (!dtype())
        fail(Unsupported, "samples of {} bits in SampleFormat {} are not supported", bits, sampleFormat);
    if (codec() == Codec::Jpeg && bits != 8)
        fail(Unsupported, "JPEG with samples of {} bits is not supported", bits);
    if (codec() == Codec::Fax && (bits != 1 || shape[Samples] != 1))
        fail(Damaged, "it is damaged: {} needs one bit for each pixel", compressionName());
    if (isSubsampled && (codec() != Codec::Jpeg || shape[Planes] > 1))
        fail(Unsupported, "subsampled YCbCr is supported only in JPEG, with its samples together");
    const bool isReal = sampleFormat < ComplexInteger;
    if (predictor != 1 && !(predictor == 2 && isReal && bits == 8 * dtypeSize(*dtype())) &&
        !(predictor == 3 && sampleFormat == FloatingPoint))
        fail(Unsupported, "predictor {} is not supported for {} of {} bits", predictor, dtypeName(*dtype()),
             bits);
}

bool PageFormat::isPlain() const {
    return compression == 1 && predictor == 1 && !hasReversedBits && !isSubsampled && dtype() &&
           sampleFormat != ComplexInteger && bits == 8 * dtypeSize(*dtype());
}

int64_t PageFormat::segmentCount() const {
    return shape[Planes] * segmentsAlong(Depth) * segmentsAlong(Rows) * segmentsAlong(Columns);
}

PageFormat readPageFormat(const Directory& directory, DirectoryReader& reader) {
    const auto number = [&](Tag tag, int64_t ifAbsent) { return reader.integer(directory[tag], ifAbsent); };
    PageFormat format;
    const int64_t samples = number(Tag::SamplesPerPixel, 1);
    if (samples < 1 || samples > UINT16_MAX)
        fail(ErrorKind::Damaged, "it is damaged: a pixel cannot have {} samples", samples);
    const auto ofEachSample = [&](Tag tag, int64_t ifAbsent) {
        const Field field = directory[tag];
        if (field.count == 0)
            return ifAbsent;
        const std::vector<int64_t> all = reader.integers(field, 0, std::min(field.count, samples));
        format.hasMixedSamples |= std::ranges::count(all, all[0]) != std::ssize(all);
        return all[0];
    };
    format.bits = ofEachSample(Tag::BitsPerSample, 1);
    format.sampleFormat = ofEachSample(Tag::SampleFormat, UnsignedInteger);
    const bool isPlanar = number(Tag::PlanarConfiguration, 1) == 2;
    const PageShape& shape =
        format.shape = {isPlanar ? samples : 1, number(Tag::ImageDepth, 1), number(Tag::ImageLength, 0),
                        number(Tag::ImageWidth, 0), isPlanar ? 1 : samples};
    format.isTiled = directory.has(Tag::TileWidth);
    if (format.isTiled) {
        format.segment = {1, number(Tag::TileDepth, 1), number(Tag::TileLength, 0), number(Tag::TileWidth, 0),
                          shape[Samples]};
    } else {
        const int64_t rows = number(Tag::RowsPerStrip, 0);
        format.segment = {1, 1, std::max<int64_t>(1, rows == 0 ? shape[Rows] : std::min(rows, shape[Rows])),
                          std::max<int64_t>(1, shape[Columns]), shape[Samples]};
    }
    if (std::ranges::count(format.segment, 0) > 0)
        fail(ErrorKind::Damaged, "it is damaged: its tiles have no size");
    // With room to count the bits of the widest sample.
    for (const PageShape& sizes : {shape, format.segment})
        validateShape({sizes.begin(), sizes.end()}, 256);

    format.photometric = number(Tag::Photometric, MinIsBlack);
    if (format.photometric == YCbCr && directory.has(Tag::YCbCrSubsampling))
        format.isSubsampled = reader.integers(directory[Tag::YCbCrSubsampling], 0, 2) != Shape{1, 1};
    format.compression = number(Tag::Compression, directory.has(Tag::JpegInterchangeFormat) ? 6 : 1);
    // Writers leave this tag behind where it has no effect.
    if (const Codec codec = format.codec();
        codec != Codec::None && codec != Codec::Jpeg && codec != Codec::Fax)
        format.predictor = std::max<int64_t>(1, number(Tag::Predictor, 1));
    format.hasReversedBits = number(Tag::FillOrder, 1) == 2 && format.codec() != Codec::Jpeg;
    format.faxOptions = format.compression == 3 ? number(Tag::T4Options, 0) : 0;
    return format;
}

} // namespace tg::tiff
