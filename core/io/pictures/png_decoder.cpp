#include "core/io/pictures/png_decoder.h"

#include "core/base/error.h"
#include "core/io/codecs/deflate.h"
#include "core/os/shared_library.h"
#include "core/work/job.h"

#include <libdeflate.h>
#include <png.h>

#include <bit>
#include <cstring>

namespace tg::pictures {
namespace {

constinit os::SharedLibrary libpng(TENSORGLASS_LIBPNG, "reading a PNG");
TENSORGLASS_LAZY_FUNCTION(libpng, png_create_info_struct);
TENSORGLASS_LAZY_FUNCTION(libpng, png_create_read_struct);
TENSORGLASS_LAZY_FUNCTION(libpng, png_destroy_read_struct);
TENSORGLASS_LAZY_FUNCTION(libpng, png_get_io_ptr);
TENSORGLASS_LAZY_FUNCTION(libpng, png_get_rowbytes);
TENSORGLASS_LAZY_FUNCTION(libpng, png_read_info);
TENSORGLASS_LAZY_FUNCTION(libpng, png_read_row);
TENSORGLASS_LAZY_FUNCTION(libpng, png_read_update_info);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_chunk_malloc_max);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_interlace_handling);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_keep_unknown_chunks);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_packing);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_read_fn);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_swap);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_user_limits);

PictureHeader headerOfIhdr(File& file) {
    const PngChunk chunk = PngChunk::at(file, PngChunk::firstOffset);
    if (chunk.is("CgBI"))
        fail(ErrorKind::Unsupported, "it is in Apple's CgBI variant of PNG, which is not supported");
    if (!chunk.is("IHDR") || chunk.length != 13)
        fail(ErrorKind::Damaged, "it is damaged: the PNG does not begin with its header");
    const PictureSize size{file.bigEndian(chunk.data() + 4, 4), file.bigEndian(chunk.data(), 4)};
    const uint32_t bits = file.bigEndian(pngDepthOffset, 1), colours = file.bigEndian(pngDepthOffset + 1, 1);
    const DType dtype = bits == 16 ? DType::UInt16 : DType::UInt8;
    if (std::has_single_bit(bits) && bits <= 16) {
        if (colours == PNG_COLOR_TYPE_GRAY && bits == 1)
            return headerOf(size, "1", 1, DType::Bool);
        if (colours == PNG_COLOR_TYPE_GRAY)
            return headerOf(size, bits == 16 ? "I;16" : "L", 1, dtype);
        if (colours == PNG_COLOR_TYPE_PALETTE && bits <= 8)
            return headerOf(size, "P", 1);
        if (colours == PNG_COLOR_TYPE_GRAY_ALPHA && bits >= 8)
            return headerOf(size, "LA", 2, dtype);
        if (colours == PNG_COLOR_TYPE_RGB && bits >= 8)
            return headerOf(size, "RGB", 3, dtype);
        if (colours == PNG_COLOR_TYPE_RGBA && bits >= 8)
            return headerOf(size, "RGBA", 4, dtype);
    }
    fail(ErrorKind::Damaged, "it is damaged: no PNG has colour type {} with {} bits", colours, bits);
}

/// What stretches a grey of fewer than 8 bits to a byte.
uint32_t greyFactor(uint32_t bits) {
    return bits < 8 ? 255 / ((1U << bits) - 1) : 1;
}

void readTransparency(File& file, const PngChunk& chunk, PictureHeader& header) {
    const uint32_t bits = file.bigEndian(pngDepthOffset, 1);
    const auto sample = [&](int64_t i) {
        return static_cast<uint16_t>((file.bigEndian(chunk.data() + 2 * i, 2) & ((1U << bits) - 1)) *
                                     greyFactor(bits));
    };
    if (header.mode == "P") {
        for (int64_t i = 0; i < std::min(chunk.length, std::ssize(header.palette)); ++i)
            header.palette[i][3] = file.bigEndian(chunk.data() + i, 1);
    } else if (header.shape.size() == 2 && chunk.length == 2) {
        header.transparent = {sample(0), sample(0), sample(0)};
    } else if (header.mode == "RGB" && chunk.length == 6) {
        header.transparent = {sample(0), sample(1), sample(2)};
    }
}

/// ImageMagick writes EXIF as lines of hexadecimal digits, after three lines of its own.
std::string exifOfRawProfile(std::string_view text) {
    std::string exif;
    int lines = 0, digits = 0, byte = 0;
    for (const char letter : text) {
        const size_t digit = std::string_view("0123456789abcdef").find(static_cast<char>(letter | 0x20));
        if (letter == '\n') {
            ++lines;
        } else if (lines >= 3 && digit != text.npos) {
            byte = (byte << 4 | static_cast<int>(digit)) & 0xff;
            if (++digits % 2 == 0)
                exif += static_cast<char>(byte);
        }
    }
    return exif;
}

std::string inflatedText(std::string_view stored) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater)
        throw std::bad_alloc();
    std::string text(std::min(MiB, inflatedBound(std::ssize(stored))), '\0');
    size_t length = 0;
    const bool isWhole = libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), text.data(),
                                                    text.size(), &length) == LIBDEFLATE_SUCCESS;
    text.resize(isWhole ? length : 0);
    return text;
}

void readOrientation(File& file, const PngChunk& chunk, OrientationTags& tags) {
    const auto body = [&](int64_t skipped) {
        return file.part(chunk.data() + skipped, std::clamp<int64_t>(chunk.length - skipped, 0, MiB));
    };
    constexpr std::string_view profile = "Raw profile type exif";
    if (chunk.end() > file.size())
        return;
    if (chunk.is("eXIf"))
        tags.readExif(body(0).text());
    else if (chunk.is("iTXt") && file.holds(chunk.data(), "XML:com.adobe.xmp"))
        tags.readXmp(body(0).text());
    else if (chunk.is("tEXt") && file.holds(chunk.data(), profile))
        tags.readExif(exifOfRawProfile(body(profile.size() + 1).text()));
    else if (chunk.is("zTXt") && file.holds(chunk.data(), profile))
        tags.readExif(exifOfRawProfile(inflatedText(body(profile.size() + 2).text())));
}

/// Where to go on for the chunks that follow the pixels. A walk to them would read all of a large file, so
/// they are sought near its end, and known by their checksums.
int64_t offsetOfLateChunks(File& file, int64_t pixels) {
    constexpr int64_t tailBytes = 128 * KiB;
    if (file.isInMemory() || file.size() - pixels <= 2 * tailBytes)
        return pixels;
    const int64_t start = file.size() - tailBytes;
    const Bytes tail = file.part(start, tailBytes);
    int64_t first = file.size();
    for (const std::string_view type : {"eXIf", "iTXt", "tEXt", "zTXt"}) {
        const size_t at = tail.text().find(type, 4);
        if (at == type.npos)
            continue;
        const PngChunk chunk = PngChunk::at(file, start + static_cast<int64_t>(at) - 4);
        if (chunk.end() <= file.size() &&
            libdeflate_crc32(0, tail.data() + at, chunk.length + 4) == file.bigEndian(chunk.end() - 4, 4))
            first = std::min(first, chunk.offset);
    }
    return first;
}

PictureHeader readPngHeader(File& file) {
    PictureHeader header = headerOfIhdr(file);
    OrientationTags tags;
    int64_t animated = 0;
    bool isFirstAnimated = false;
    PngChunk chunk = PngChunk::at(file, PngChunk::firstOffset);
    for (; !chunk.is("IDAT"); chunk = PngChunk::at(file, chunk.end())) {
        if (chunk.is("IEND"))
            fail(ErrorKind::Damaged, "it is damaged: the PNG has no pixels");
        if (chunk.is("PLTE") && header.mode == "P" && header.palette.empty()) {
            const Bytes colours = file.part(chunk.data(), std::min<int64_t>(chunk.length, 768) / 3 * 3);
            for (const uint8_t* rgb = colours.data(); rgb != colours.data() + colours.size(); rgb += 3)
                header.palette.push_back({rgb[0], rgb[1], rgb[2], 255});
        } else if (chunk.is("tRNS")) {
            readTransparency(file, chunk, header);
        } else if (chunk.is("acTL") && chunk.length == 8) {
            animated = file.bigEndian(chunk.data(), 4);
        }
        isFirstAnimated |= chunk.is("fcTL");
        readOrientation(file, chunk, tags);
    }
    for (int64_t at = offsetOfLateChunks(file, chunk.offset);
         at + PngChunk::framingBytes <= file.size() && !chunk.is("IEND"); at = chunk.end()) {
        chunk = PngChunk::at(file, at);
        readOrientation(file, chunk, tags);
    }
    // A picture for viewers that know no animation counts as a frame, as in Pillow.
    header.frames = animated == 0 ? 1 : animated + (isFirstAnimated ? 0 : 1);
    header.orientation = tags.orientation();
    return header;
}

/// libpng expects its handlers to jump out of it, so an exception may do the same.
class PngReader {
public:
    explicit PngReader(const Bytes& file) : m_unread(file.text()) {
        const auto raise = [](png_structp, const char* reason) {
            fail(ErrorKind::Damaged, "it is damaged: its PNG data is invalid ({})", printable(reason));
        };
        m_png =
            png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, raise, [](png_structp, const char*) {});
        m_info = png_create_info_struct(m_png);
        if (!m_info)
            throw std::bad_alloc();
    }
    ~PngReader() { png_destroy_read_struct(&m_png, &m_info, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    /// Without `out`, it only proves that all rows are there.
    void read(uint8_t* out, int64_t rows, int64_t rowBytes, Job& job) {
        png_set_read_fn(m_png, &m_unread, [](png_structp png, png_bytep into, size_t count) {
            auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
            if (count > unread.size())
                failCutShort();
            unread.remove_prefix(unread.copy(reinterpret_cast<char*>(into), count));
        });
        png_set_user_limits(m_png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // No ancillary chunk is kept, so none needs a limit.
        png_set_keep_unknown_chunks(m_png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_set_chunk_malloc_max(m_png, 0);
        png_read_info(m_png, m_info);
        png_set_packing(m_png);
        if constexpr (std::endian::native == std::endian::little)
            png_set_swap(m_png);
        const int passes = png_set_interlace_handling(m_png);
        png_read_update_info(m_png, m_info);
        if (std::cmp_not_equal(png_get_rowbytes(m_png, m_info), rowBytes))
            fail(ErrorKind::Damaged, "it is damaged: the PNG states two sizes");
        for (int pass = 0; pass < passes; ++pass) {
            for (int64_t y = 0; y < rows; ++y) {
                if (y % 64 == 0)
                    job.checkCancelled();
                png_read_row(m_png, out ? out + y * rowBytes : nullptr, nullptr);
            }
        }
    }

private:
    std::string_view m_unread;
    png_structp m_png = nullptr;
    png_infop m_info = nullptr;
};

Block decodePng(const Bytes& file, const PictureHeader& header, Job& job) {
    const int64_t samples = elementCount(header.shape), bytes = samples * dtypeSize(header.dtype);
    const int64_t rows = header.size.height, bits = file.data()[pngDepthOffset];
    if (samples * bits / 8 > inflatedBound(file.size()))
        fail(ErrorKind::Truncated, "it is truncated: its {} cannot hold the stated {} by {} pixels",
             formatBytes(file.size()), header.size.width, rows);
    requireInProportion(bytes / rows, file.size());
    if (bytes > std::max(64 * MiB, 256 * file.size()))
        PngReader(file).read(nullptr, rows, bytes / rows, job);
    Block pixels = Block::allocate(header.dtype, header.shape);
    PngReader(file).read(pixels.data.writable().data(), rows, bytes / rows, job);
    if (const uint32_t factor = greyFactor(bits); header.mode == "L" && factor > 1) {
        for (uint8_t& grey : pixels.data.writable())
            grey *= factor;
    }
    return pixels;
}

} // namespace

const Decoder pngDecoder{"png", readPngHeader, decodePng, decodePngFrames};

} // namespace tg::pictures
