#include "core/array/convert.h"
#include "core/io/pictures/decoders.h"
#include "core/io/pictures/libtiff_file.h"
#include "core/io/pictures/upright.h"
#include "core/work/job.h"

#include <tiff.h>

#include <cstring>
#include <limits>

namespace tg::pictures {
namespace {

/// The first page, and what its samples mean.
class TiffPage {
public:
    explicit TiffPage(File& file);

    PictureHeader header() const;
    Block decode(Job& job);

private:
    bool isGrey() const { return m_photometric <= PHOTOMETRIC_MINISBLACK; }
    DType storedDtype() const;
    void chooseChannels();
    Block readSamples(Job& job);
    void copyRow(const uint8_t* in, int64_t count, int64_t plane, uint8_t* out) const;
    Block readConverted();

    LibtiffFile m_tiff;
    int64_t m_fileBytes;
    PictureSize m_size{m_tiff.longField(TIFFTAG_IMAGELENGTH), m_tiff.longField(TIFFTAG_IMAGEWIDTH)};
    int m_bits = static_cast<int>(m_tiff.shortField(TIFFTAG_BITSPERSAMPLE));
    int64_t m_samples = m_tiff.shortField(TIFFTAG_SAMPLESPERPIXEL);
    int64_t m_photometric = m_tiff.shortField(TIFFTAG_PHOTOMETRIC);
    bool m_isPlanar = m_tiff.shortField(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    int m_orientation = static_cast<int>(std::clamp<int64_t>(m_tiff.shortField(TIFFTAG_ORIENTATION), 1, 8));
    /// libtiff works its colours out, as RGB.
    bool m_isConverted = false;
    DType m_dtype = DType::UInt8;
    int64_t m_channels = 3;
    bool m_hasAlpha = false;
    bool m_isPremultiplied = false;
    /// Of a strip or a tile.
    PictureSize m_segment;
};

TiffPage::TiffPage(File& file) : m_tiff(file, "TIFF"), m_fileBytes(file.size()) {
    m_segment =
        m_tiff.isTiled()
            ? PictureSize{m_tiff.longField(TIFFTAG_TILELENGTH), m_tiff.longField(TIFFTAG_TILEWIDTH)}
            : PictureSize{std::min(m_size.height, m_tiff.longField(TIFFTAG_ROWSPERSTRIP)), m_size.width};
    const int64_t codec = m_tiff.shortField(TIFFTAG_COMPRESSION);
    if (m_photometric == PHOTOMETRIC_YCBCR && m_samples == 1) {
        m_photometric = PHOTOMETRIC_MINISBLACK;
    } else if (m_photometric == PHOTOMETRIC_YCBCR && codec == COMPRESSION_JPEG && !m_isPlanar) {
        m_tiff.convertJpegColours();
        m_photometric = PHOTOMETRIC_RGB;
    }
    m_isConverted = m_photometric == PHOTOMETRIC_YCBCR || m_photometric == PHOTOMETRIC_CIELAB;
    if (m_tiff.longField(TIFFTAG_IMAGEDEPTH) > 1)
        fail(ErrorKind::Unsupported, "it is a TIFF volume, which opens only by itself");
    if (!m_isConverted) {
        m_dtype = storedDtype();
        chooseChannels();
    }
}

DType TiffPage::storedDtype() const {
    const int64_t format = m_tiff.shortField(TIFFTAG_SAMPLEFORMAT);
    const bool isUnsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    if (isUnsigned && m_bits == 1 && isGrey() && m_samples == 1)
        return DType::Bool;
    if (isUnsigned && m_bits <= 16 && m_bits > 0 && (m_bits % 8 == 0 || m_samples == 1))
        return m_bits <= 8 ? DType::UInt8 : DType::UInt16;
    const char* kind = isUnsigned ? "uint" : format == SAMPLEFORMAT_INT ? "int" : "float";
    const std::optional<DType> dtype = dtypeNamed(fmt::format("{}{}", kind, m_bits));
    if (!dtype || format > SAMPLEFORMAT_VOID)
        fail(ErrorKind::Unsupported, "it is a TIFF with samples of {} bits in format {}, which is no picture",
             m_bits, format);
    return *dtype;
}

void TiffPage::chooseChannels() {
    const int64_t colours = m_photometric == PHOTOMETRIC_RGB         ? 3
                            : m_photometric == PHOTOMETRIC_SEPARATED ? 4
                                                                     : 1;
    const std::span<const uint16_t> extra = m_tiff.extraSamples();
    // A fourth sample after RGB is meant as opacity, unless the file says otherwise.
    m_hasAlpha = m_samples > colours && colours < 4 &&
                 (extra.empty() ? colours == 3 : extra[0] != EXTRASAMPLE_UNSPECIFIED);
    m_isPremultiplied = m_hasAlpha && !extra.empty() && extra[0] == EXTRASAMPLE_ASSOCALPHA;
    m_channels = colours + m_hasAlpha;
    const bool isPlain = m_dtype == DType::UInt8 || m_dtype == DType::UInt16;
    const bool isKnown =
        m_photometric == PHOTOMETRIC_PALETTE     ? m_dtype == DType::UInt8 && m_tiff.colourMap()[2]
        : m_photometric == PHOTOMETRIC_SEPARATED ? isPlain
        : m_photometric == PHOTOMETRIC_RGB       ? isPlain || !m_isPremultiplied
                                                 : isGrey() && m_samples <= 2 && (isPlain || !m_hasAlpha);
    if (!isKnown || m_samples < colours || m_samples > 6)
        fail(ErrorKind::Unsupported,
             "it is a TIFF with {} of {} in photometric interpretation {}, which opens only by itself",
             formatCount(m_samples, "sample"), dtypeName(m_dtype), m_photometric);
}

PictureHeader TiffPage::header() const {
    std::string mode = m_isConverted || m_photometric == PHOTOMETRIC_RGB ? "RGB"
                       : m_photometric == PHOTOMETRIC_SEPARATED          ? "CMYK"
                       : m_photometric == PHOTOMETRIC_PALETTE            ? "P"
                       : m_dtype == DType::UInt8 || m_hasAlpha           ? "L"
                       : m_dtype == DType::Bool                          ? "1"
                       : m_dtype == DType::UInt16                        ? "I;16"
                       : dtypeKind(m_dtype) == DTypeKind::Float          ? "F"
                                                                         : "I";
    const PictureSize size = m_orientation > 4 ? PictureSize{m_size.width, m_size.height} : m_size;
    PictureHeader header = headerOf(size, m_hasAlpha ? mode + "A" : mode, m_channels,
                                    m_dtype == DType::Int16 && isGrey() ? DType::Int32 : m_dtype);
    header.isNegative = m_photometric == PHOTOMETRIC_MINISWHITE && header.mode == "I;16";
    header.frames = std::max<int64_t>(1, m_tiff.pageCount());
    const std::array<const uint16_t*, 3> map = m_tiff.colourMap();
    for (int i = 0; mode == "P" && i < 1 << m_bits; ++i)
        header.palette.push_back(
            {uint8_t(map[0][i] >> 8), uint8_t(map[1][i] >> 8), uint8_t(map[2][i] >> 8), 255});
    return header;
}

/// Copies `count` pixels of a segment's row, or only their samples of `plane`.
void TiffPage::copyRow(const uint8_t* in, int64_t count, int64_t plane, uint8_t* out) const {
    const int64_t size = dtypeSize(m_dtype);
    const int64_t stored = (m_isPlanar ? 1 : m_samples) * size, taken = (m_isPlanar ? 1 : m_channels) * size;
    if (m_bits != 8 * size) {
        for (int64_t x = 0; x < count; ++x) {
            if (const uint16_t sample = packedSample(in, x, m_bits); size == 1)
                out[x] = static_cast<uint8_t>(sample);
            else
                std::memcpy(out + 2 * x, &sample, 2);
        }
    } else if (stored == m_channels * size) {
        std::memcpy(out, in, count * stored);
    } else {
        for (int64_t x = 0; x < count; ++x)
            std::memcpy(out + (x * m_channels + plane) * size, in + x * stored, taken);
    }
}

Block TiffPage::readSamples(Job& job) {
    const int64_t rowBytes = divideUp(m_segment.width * (m_isPlanar ? 1 : m_samples) * m_bits, 8);
    const int64_t pixelBytes = m_channels * dtypeSize(m_dtype);
    Block pixels = Block::allocate(m_dtype, {m_size.height, m_size.width, m_channels});
    int64_t number = 0;
    for (int64_t plane = 0; plane < (m_isPlanar ? m_channels : 1); ++plane) {
        for (int64_t top = 0; top < m_size.height; top += m_segment.height) {
            const int64_t rows = std::min(m_segment.height, m_size.height - top);
            for (int64_t left = 0; left < m_size.width; left += m_segment.width) {
                job.checkCancelled();
                const Bytes segment = m_tiff.decodeSegment(
                    number++, m_tiff.isTiled() ? m_segment.height : rows, rows, rowBytes);
                for (int64_t y = 0; y < rows; ++y)
                    copyRow(segment.data() + y * rowBytes, std::min(m_segment.width, m_size.width - left),
                            plane,
                            pixels.data.writable().data() + ((top + y) * m_size.width + left) * pixelBytes);
            }
        }
    }
    return pixels;
}

Block TiffPage::readConverted() {
    Block words = Block::allocate(DType::UInt32, {m_size.height, m_size.width});
    m_tiff.decodeAsRgba(words.writable<uint32_t>());
    Block pixels = Block::allocate(DType::UInt8, {m_size.height, m_size.width, 3});
    uint8_t* out = pixels.data.writable().data();
    for (const uint32_t word : words.values<uint32_t>()) {
        for (const int shift : {0, 8, 16})
            *out++ = static_cast<uint8_t>(word >> shift);
    }
    return pixels;
}

template <typename T> void divideByOpacity(Block& pixels) {
    constexpr uint64_t full = std::numeric_limits<T>::max();
    const std::span<T> samples = pixels.writable<T>();
    const size_t colours = pixels.shape[2] - 1;
    for (size_t at = 0; at < samples.size(); at += colours + 1) {
        const uint64_t opacity = samples[at + colours];
        for (T& sample : samples.subspan(at, colours))
            sample = static_cast<T>(opacity == 0 ? 0 : std::min(full, sample * full / opacity));
    }
}

Block TiffPage::decode(Job& job) {
    if (m_segment.height <= 0 || m_segment.width <= 0)
        fail(ErrorKind::Damaged, "it is damaged: its strips or tiles have no size");
    // Tiles may reach far beyond the picture.
    const auto padded = [](int64_t side, int64_t step) { return divideUp(side, step) * step; };
    const int64_t rows = m_tiff.isTiled() ? padded(m_size.height, m_segment.height) : m_size.height;
    const int64_t pixelBytes = std::max<int64_t>(m_isConverted ? 4 : 1, m_samples * divideUp(m_bits, 8));
    requireInProportion(checkedMultiply(rows * pixelBytes, padded(m_size.width, m_segment.width)),
                        m_fileBytes);

    Block pixels = m_isConverted ? readConverted() : readSamples(job);
    if (isGrey() && m_bits <= 8 && m_dtype != DType::Int8) {
        const int most = (1 << m_bits) - 1, full = m_dtype == DType::Bool ? 1 : 255;
        const bool isNegative = m_photometric == PHOTOMETRIC_MINISWHITE;
        const std::span<uint8_t> greys = pixels.data.writable();
        for (size_t i = 0; i < greys.size() && (isNegative || most != full); i += m_channels)
            greys[i] = static_cast<uint8_t>((isNegative ? most - greys[i] : greys[i]) * full / most);
    }
    if (m_isPremultiplied && m_photometric != PHOTOMETRIC_PALETTE)
        (m_dtype == DType::UInt8 ? divideByOpacity<uint8_t> : divideByOpacity<uint16_t>)(pixels);
    return turnedUpright(pixels, m_orientation);
}

PictureHeader readTiffHeader(File& file) {
    return TiffPage(file).header();
}

Block decodeTiff(const Bytes& bytes, const PictureHeader& header, Job& job) {
    File file(bytes);
    Block pixels = TiffPage(file).decode(job);
    pixels.shape = header.shape;
    return pixels.dtype == header.dtype ? pixels : widened(pixels, header.dtype);
}

} // namespace

const Decoder tiffDecoder{"tiff", readTiffHeader, decodeTiff};

} // namespace tg::pictures
