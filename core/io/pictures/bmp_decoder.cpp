#include "core/base/error.h"
#include "core/io/pictures/decoders.h"
#include "core/work/job.h"

#include <bit>

namespace tg::pictures {
namespace {

enum BmpCompression : uint32_t { Plain, Rle8, Rle4, BitFields, AlphaBitFields = 6 };

struct BmpLayout {
    PictureSize size;
    bool isTopDown = false;
    int bits = 0;
    uint32_t compression = Plain;
    /// Red, green, blue and opacity.
    std::array<uint32_t, 4> masks{};
    int64_t paletteOffset = 0;
    int64_t colours = 0;
    int colourBytes = 4;
    int64_t pixelOffset = 0;

    bool isRunLength() const { return compression == Rle8 || compression == Rle4; }
    /// Where the stored row `y` belongs.
    int64_t rowOf(int64_t y) const { return isTopDown ? y : size.height - 1 - y; }
};

void readMasks(File& file, int64_t headerBytes, BmpLayout& layout) {
    constexpr int64_t masksOffset = 54;
    if (layout.compression == Plain) {
        layout.masks = layout.bits == 16 ? std::array{0x7c00U, 0x3e0U, 0x1fU, 0U}
                                         : std::array{0xff0000U, 0xff00U, 0xffU, 0U};
        return;
    }
    const int64_t count = headerBytes >= 56 || layout.compression == AlphaBitFields ? 4 : 3;
    for (int64_t i = 0; i < count; ++i)
        layout.masks[i] = file.littleEndian(masksOffset + 4 * i, 4);
    if (layout.bits == 32 && layout.masks == std::array<uint32_t, 4>{})
        layout.masks = {0xff0000, 0xff00, 0xff, 0xff000000};
    if (layout.bits < 32)
        layout.masks[3] &= (1U << layout.bits) - 1;
    layout.paletteOffset = std::max(layout.paletteOffset, masksOffset + 4 * count);
}

BmpLayout layoutOfBmp(File& file) {
    constexpr int64_t fileHeaderBytes = 14, os2HeaderBytes = 12;
    const int64_t headerBytes = file.littleEndian(fileHeaderBytes, 4);
    BmpLayout layout{.paletteOffset = fileHeaderBytes + headerBytes};
    if (headerBytes == os2HeaderBytes) {
        layout.size = {file.littleEndian(20, 2), file.littleEndian(18, 2)};
        layout.bits = static_cast<int>(file.littleEndian(24, 2));
        layout.colourBytes = 3;
    } else {
        const int64_t height = static_cast<int32_t>(file.littleEndian(22, 4));
        layout.size = {std::abs(height), static_cast<int32_t>(file.littleEndian(18, 4))};
        layout.isTopDown = height < 0;
        layout.bits = static_cast<int>(file.littleEndian(28, 2));
        layout.compression = file.littleEndian(30, 4);
        layout.colours = file.littleEndian(46, 4);
    }
    const int bits = layout.bits;
    const uint32_t compression = layout.compression;
    const bool isIndexed = bits == 1 || bits == 2 || bits == 4 || bits == 8;
    const bool isDirect = bits == 16 || bits == 24 || bits == 32;
    if (!(compression == Plain && (isIndexed || isDirect)) && !(compression == Rle8 && bits == 8) &&
        !(compression == Rle4 && bits == 4) &&
        !((compression == BitFields || compression == AlphaBitFields) && isDirect))
        fail(ErrorKind::Unsupported, "it is a BMP of {} bits in compression {}, which is not supported", bits,
             compression);
    if (isDirect)
        readMasks(file, headerBytes, layout);
    layout.colours = isDirect ? 0 : layout.colours == 0 ? 1 << bits : layout.colours;
    // Some writers leave the offset out, or the palette out of it.
    layout.pixelOffset = file.littleEndian(10, 4);
    if (layout.pixelOffset <= layout.paletteOffset)
        layout.pixelOffset = layout.paletteOffset + layout.colours * layout.colourBytes;
    if (layout.colours > 64 * KiB)
        fail(ErrorKind::Damaged, "it is damaged: the BMP states a palette of {} colours", layout.colours);
    layout.colours = std::min<int64_t>(
        {layout.colours, 256, (layout.pixelOffset - layout.paletteOffset) / layout.colourBytes});
    return layout;
}

PictureHeader readBmpHeader(File& file) {
    const BmpLayout layout = layoutOfBmp(file);
    if (layout.bits > 8)
        return layout.masks[3] != 0 ? headerOf(layout.size, "RGBA", 4) : headerOf(layout.size, "RGB", 3);
    std::vector<PaletteColour> palette;
    bool isGrey = true;
    for (int64_t i = 0; i < layout.colours; ++i) {
        const uint32_t rgb = file.littleEndian(layout.paletteOffset + i * layout.colourBytes, 3);
        palette.push_back({uint8_t(rgb >> 16), uint8_t(rgb >> 8), uint8_t(rgb), 255});
        isGrey &= rgb == 0x10101 * (layout.colours == 2 ? 255 * i : i);
    }
    if (isGrey)
        return layout.colours <= 2 ? headerOf(layout.size, "1", 1, DType::Bool)
                                   : headerOf(layout.size, "L", 1);
    PictureHeader header = headerOf(layout.size, "P", 1);
    header.palette = std::move(palette);
    return header;
}

void unpackBitFields(const BmpLayout& layout, const uint8_t* in, uint8_t* out) {
    const int channels = layout.masks[3] != 0 ? 4 : 3, pixelBytes = layout.bits / 8;
    for (int channel = 0; channel < channels; ++channel) {
        const uint32_t mask = layout.masks[channel];
        const int shift = mask == 0 ? 0 : std::countr_zero(mask);
        const uint64_t full = std::max(1U, mask >> shift);
        const bool isByte = full == 255 && shift % 8 == 0 && shift < layout.bits;
        for (int64_t x = 0; x < layout.size.width && isByte; ++x)
            out[x * channels + channel] = in[x * pixelBytes + shift / 8];
        for (int64_t x = 0; x < layout.size.width && !isByte; ++x) {
            uint64_t pixel = 0;
            for (int i = 0; i < pixelBytes; ++i)
                pixel |= uint64_t{in[x * pixelBytes + i]} << 8 * i;
            out[x * channels + channel] = static_cast<uint8_t>(((pixel & mask) >> shift) * 255 / full);
        }
    }
}

Block decodeBmpRows(File& file, const BmpLayout& layout, const PictureHeader& header, Job& job) {
    const auto [height, width] = layout.size;
    const int64_t stride = divideUp(width * layout.bits, 32) * 4;
    const Bytes rows =
        file.part(layout.pixelOffset, (height - 1) * stride + divideUp(width * layout.bits, 8));
    Block pixels = Block::allocate(header.dtype, header.shape);
    for (int64_t y = 0; y < height; ++y) {
        job.checkCancelled();
        const uint8_t* in = rows.data() + y * stride;
        uint8_t* out = pixels.data.writable().data() + layout.rowOf(y) * (pixels.data.size() / height);
        if (layout.bits > 8)
            unpackBitFields(layout, in, out);
        for (int64_t x = 0; x < width && layout.bits <= 8; ++x)
            out[x] = packedSample(in, x, layout.bits);
    }
    return pixels;
}

/// Pixels that the runs pass over have the index 0.
Block decodeBmpRuns(File& file, const BmpLayout& layout, const PictureHeader& header, Job& job) {
    enum Escape { EndOfRow, EndOfPicture, Jump };
    const int64_t height = layout.size.height, width = layout.size.width;
    requireInProportion(height * width * header.seenChannels(), file.size());
    Block pixels = Block::allocate(header.dtype, header.shape);
    std::ranges::fill(pixels.data.writable(), 0);
    for (int64_t at = layout.pixelOffset, x = 0, y = 0; y < height && (y < height - 1 || x < width);) {
        job.checkCancelled();
        const int64_t count = file.littleEndian(at, 1);
        const auto code = static_cast<uint8_t>(file.littleEndian(at + 1, 1));
        at += 2;
        uint8_t* row = pixels.data.writable().data() + layout.rowOf(y) * width;
        if (count > 0) {
            for (int64_t i = 0; i < count && x < width; ++i)
                row[x++] = packedSample(&code, i % (8 / layout.bits), layout.bits);
        } else if (code == EndOfRow) {
            x = 0;
            ++y;
        } else if (code == EndOfPicture) {
            break;
        } else if (code == Jump) {
            x += file.littleEndian(at, 1);
            y += file.littleEndian(at + 1, 1);
            at += 2;
        } else {
            const Bytes literal = file.part(at, divideUp(code * layout.bits, 8));
            for (int64_t i = 0; i < code && x < width; ++i)
                row[x++] = packedSample(literal.data(), i, layout.bits);
            at += literal.size() + literal.size() % 2;
        }
    }
    return pixels;
}

Block decodeBmp(const Bytes& bytes, const PictureHeader& header, Job& job) {
    File file(bytes);
    const BmpLayout layout = layoutOfBmp(file);
    Block pixels = (layout.isRunLength() ? decodeBmpRuns : decodeBmpRows)(file, layout, header, job);
    if (header.dtype == DType::Bool) {
        for (uint8_t& bit : pixels.data.writable())
            bit = bit == 1;
    }
    return pixels;
}

} // namespace

const Decoder bmpDecoder{"bmp", readBmpHeader, decodeBmp};

} // namespace tg::pictures
