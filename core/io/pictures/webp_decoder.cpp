#include "core/base/error.h"
#include "core/io/pictures/animation.h"
#include "core/io/pictures/decoders.h"
#include "core/os/shared_library.h"
#include "core/work/job.h"

#include <webp/decode.h>
#include <webp/demux.h>

#include <cstring>

namespace tg::pictures {
namespace {

constinit os::SharedLibrary libwebp(TENSORGLASS_LIBWEBPDEMUX, "reading a WebP picture");
TENSORGLASS_LAZY_FUNCTION(libwebp, WebPAnimDecoderDelete);
TENSORGLASS_LAZY_FUNCTION(libwebp, WebPAnimDecoderGetInfo);
TENSORGLASS_LAZY_FUNCTION(libwebp, WebPAnimDecoderGetNext);
TENSORGLASS_LAZY_FUNCTION(libwebp, WebPAnimDecoderNewInternal);
TENSORGLASS_LAZY_FUNCTION(libwebp, WebPDecodeRGBAInto);
TENSORGLASS_LAZY_FUNCTION(libwebp, WebPDecodeRGBInto);
TENSORGLASS_LAZY_FUNCTION(libwebp, WebPGetInfo);

constexpr int64_t firstWebpChunk = 12;

uint32_t webpFlagsOf(File& file) {
    return file.holds(firstWebpChunk, "VP8X") ? file.littleEndian(firstWebpChunk + 8, 1) : 0;
}

PictureHeader readWebpHeader(File& file) {
    const uint32_t flags = webpFlagsOf(file);
    const int64_t end = 8 + int64_t{file.littleEndian(4, 4)};
    if (end > file.size())
        failCutShort();
    std::optional<PictureSize> size;
    bool hasAlpha = flags & ALPHA_FLAG;
    int64_t frames = 0;
    OrientationTags tags;
    for (int64_t at = firstWebpChunk; at + 8 <= end;) {
        const int64_t data = at + 8, length = file.littleEndian(at + 4, 4);
        const auto body = [&] { return file.part(data, std::min({length, end - data, MiB})); };
        if (file.holds(at, "VP8X") && !size) {
            size = {file.littleEndian(data + 7, 3) + 1, file.littleEndian(data + 4, 3) + 1};
        } else if (file.holds(at, "VP8 ") && !size) {
            size = {file.littleEndian(data + 8, 2) & 0x3fff, file.littleEndian(data + 6, 2) & 0x3fff};
        } else if (file.holds(at, "VP8L")) {
            const uint32_t bits = file.littleEndian(data + 1, 4);
            size = size.value_or(PictureSize{(bits >> 14 & 0x3fff) + 1, (bits & 0x3fff) + 1});
            hasAlpha = bits >> 28 & 1;
        } else if (file.holds(at, "EXIF") && flags & EXIF_FLAG) {
            tags.readExif(body().text());
        } else if (file.holds(at, "XMP ") && flags & XMP_FLAG) {
            tags.readXmp(body().text());
        }
        hasAlpha |= file.holds(at, "ALPH");
        frames += file.holds(at, "ANMF");
        at = data + length + length % 2;
    }
    PictureHeader header =
        headerOf(size.value_or(PictureSize{}), hasAlpha ? "RGBA" : "RGB", hasAlpha ? 4 : 3);
    header.frames = std::max<int64_t>(1, frames);
    header.orientation = tags.orientation();
    return header;
}

[[noreturn]] void failInvalidWebp() {
    fail(ErrorKind::Damaged, "it is damaged: its WebP data is invalid");
}

/// Fills `out` with the first frames, of `channels` samples a pixel.
void drawWebpFrames(const Bytes& file, const PictureHeader& header, std::span<uint8_t> out, int64_t channels,
                    Job& job) {
    const WebPData data{file.data(), static_cast<size_t>(file.size())};
    const std::unique_ptr<WebPAnimDecoder, decltype(&::WebPAnimDecoderDelete)> decoder(
        WebPAnimDecoderNewInternal(&data, nullptr, WEBP_DEMUX_ABI_VERSION), WebPAnimDecoderDelete);
    WebPAnimInfo info{};
    if (!decoder || !WebPAnimDecoderGetInfo(decoder.get(), &info) ||
        header.size != PictureSize{info.canvas_height, info.canvas_width})
        failInvalidWebp();
    const int64_t pixels = header.size.height * header.size.width;
    for (uint8_t* next = out.data(); next != out.data() + out.size();) {
        job.checkCancelled();
        uint8_t* canvas = nullptr;
        int time = 0;
        if (!WebPAnimDecoderGetNext(decoder.get(), &canvas, &time))
            failInvalidWebp();
        for (int64_t i = 0; i < pixels; ++i, next += channels) {
            std::memcpy(next, canvas + 4 * i, 3);
            if (channels == 4)
                next[3] = header.mode == "RGBA" ? canvas[4 * i + 3] : 255;
        }
    }
}

Block decodeWebp(const Bytes& bytes, const PictureHeader& header, Job& job) {
    requireInProportion(4 * header.size.height * header.size.width, bytes.size());
    Block pixels = Block::allocate(DType::UInt8, header.shape);
    const std::span<uint8_t> out = pixels.data.writable();
    if (File file(bytes); webpFlagsOf(file) & ANIMATION_FLAG) {
        drawWebpFrames(bytes, header, out, header.shape[2], job);
        return pixels;
    }
    int width = 0, height = 0;
    if (!WebPGetInfo(bytes.data(), bytes.size(), &width, &height) ||
        header.size != PictureSize{height, width})
        failInvalidWebp();
    const auto& decodeInto = header.shape[2] == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    if (!decodeInto(bytes.data(), bytes.size(), out.data(), out.size(),
                    static_cast<int>(out.size() / height)))
        failInvalidWebp();
    return pixels;
}

Block decodeWebpFrames(const Bytes& file, const PictureHeader& header, Job& job) {
    Block frames = allocateFrames(header, file.size());
    drawWebpFrames(file, header, frames.data.writable(), 4, job);
    return frames;
}

} // namespace

const Decoder webpDecoder{"webp", readWebpHeader, decodeWebp, decodeWebpFrames};

} // namespace tg::pictures
