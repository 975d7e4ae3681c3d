#include "core/io/pictures/encoded_picture.h"

#include "core/base/error.h"
#include "core/io/pictures/decoders.h"
#include "core/io/pictures/upright.h"

#include <cstring>

namespace tg {
namespace {

using namespace std::string_view_literals;

/// Two letters are a weak sign, so the size of the header and the number of planes must fit too.
bool beginsAsBmp(std::string_view head) {
    if (head.size() < 28 || !head.starts_with("BM") || head.substr(15, 3) != "\0\0\0"sv)
        return false;
    const bool isOs2 = head[14] == 12;
    return (isOs2 || "\x28\x34\x38\x40\x6c\x7c"sv.find(head[14]) != head.npos) &&
           head.substr(isOs2 ? 22 : 26, 2) == "\1\0"sv;
}

/// Text may begin with its name too, but does not go on with the bytes of a size.
bool beginsAsGif(std::string_view head) {
    const auto isControl = [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' '); };
    return (head.starts_with("GIF87a") || head.starts_with("GIF89a")) &&
           std::ranges::any_of(head.substr(6, 7), isControl);
}

const pictures::Decoder& decoderOf(pictures::File& file) {
    if (file.size() == 0)
        fail(ErrorKind::Truncated, "it is empty");
    const std::string_view name = pictureFormatOf(file.part(0, std::min<int64_t>(32, file.size())).text());
    using namespace pictures;
    for (const Decoder* decoder :
         {&jpegDecoder, &pngDecoder, &webpDecoder, &tiffDecoder, &bmpDecoder, &gifDecoder}) {
        if (decoder->name == name)
            return *decoder;
    }
    fail(ErrorKind::Unrecognised, "it is not a JPEG, PNG, WebP, TIFF, BMP or GIF picture");
}

struct OpenedPicture {
    explicit OpenedPicture(pictures::File file)
        : decoder(decoderOf(file)), header(decoder.readHeader(file)) {}

    const pictures::Decoder& decoder;
    PictureHeader header;
};

/// The most by which JPEG's decoder may divide the size.
int divisorFor(PictureSize size, PictureSize enough) {
    int divisor = 8;
    while (divisor > 1 && size.height / divisor < enough.height && size.width / divisor < enough.width)
        divisor /= 2;
    return divisor;
}

} // namespace

PictureHeader pictures::headerOf(PictureSize size, std::string mode, int64_t channels, DType dtype) {
    if (size.height <= 0 || size.width <= 0)
        fail(ErrorKind::Damaged, "it is damaged: it states a size of {} by {} pixels", size.width,
             size.height);
    if (size.height > limits::pictureBytes / (channels * dtypeSize(dtype)) / size.width)
        fail(ErrorKind::OverLimit, "its {} by {} pixels are over the limit of {} for a picture", size.width,
             size.height, formatBytes(limits::pictureBytes));
    Shape shape{size.height, size.width, channels};
    shape.resize(channels == 1 ? 2 : 3);
    return {.size = size, .dtype = dtype, .shape = std::move(shape), .mode = std::move(mode)};
}

void pictures::requireInProportion(int64_t decodedBytes, int64_t fileBytes) {
    constexpr int64_t always = 128 * MiB, ratio = 2048;
    if (decodedBytes > std::max(always, ratio * fileBytes))
        fail(ErrorKind::OverLimit,
             "its {} would decode to {}, which is over the limit of {} or {} times a picture's file",
             formatBytes(fileBytes), formatBytes(decodedBytes), formatBytes(always), formatCount(ratio));
}

bool PictureHeader::isSeenAsStored() const {
    return orientation == 1 && mode != "P" && mode != "PA" && mode != "LA" && mode != "CMYK" &&
           !transparent && !isNegative;
}

int64_t PictureHeader::seenChannels() const {
    const auto isSeenThrough = [](const PaletteColour& colour) { return colour[3] != 255; };
    if (transparent || mode == "LA" || mode == "PA" || std::ranges::any_of(palette, isSeenThrough))
        return 4;
    return mode == "P" || mode == "CMYK" ? 3 : shape.size() == 2 ? 1 : shape[2];
}

Shape PictureHeader::framesShape() const {
    if (frames > limits::pictureBytes / (4 * dtypeSize(seenDtype()) * size.height * size.width))
        fail(ErrorKind::OverLimit, "its {} of {} by {} pixels are over the limit of {} for a picture",
             formatCount(frames, "frame"), size.width, size.height, formatBytes(limits::pictureBytes));
    return {frames, size.height, size.width, 4};
}

std::string_view pictureFormatOf(std::string_view head) {
    if (head.starts_with("\xff\xd8\xff"))
        return "jpeg";
    if (head.starts_with("\x89PNG\r\n\x1a\n"))
        return "png";
    if (head.size() >= 16 && head.starts_with("RIFF") && head.substr(8, 7) == "WEBPVP8")
        return "webp";
    if (beginsAsGif(head))
        return "gif";
    for (const std::string_view sign : {"II*\0"sv, "MM\0*"sv, "II+\0\x08\0"sv, "MM\0+\0\x08"sv}) {
        if (head.starts_with(sign[0]) && head.starts_with(sign))
            return "tiff";
    }
    return beginsAsBmp(head) ? "bmp" : "";
}

PictureHeader readPictureHeader(const Bytes& file) {
    return OpenedPicture(pictures::File(file)).header;
}

PictureHeader readPictureHeader(const ByteSource& file, Job& job) {
    return OpenedPicture(pictures::File(file, job)).header;
}

Block decodePicture(const Bytes& file, Job& job) {
    const OpenedPicture picture{pictures::File(file)};
    return picture.decoder.decode(file, picture.header, job);
}

Block decodeUpright(const Bytes& file, Job& job, std::optional<PictureSize> enough) {
    const auto [decoder, header] = OpenedPicture(pictures::File(file));
    const Block stored =
        enough && &decoder == &pictures::jpegDecoder
            ? pictures::decodeSmallerJpeg(file, header, divisorFor(header.uprightSize(), *enough), job)
            : decoder.decode(file, header, job);
    return inSeenColours(turnedUpright(stored, header.orientation), header);
}

Block decodeFrames(const Bytes& file, Job& job) {
    const auto [decoder, header] = OpenedPicture(pictures::File(file));
    if (!decoder.decodeFrames)
        fail(ErrorKind::Usage, "it is not an animation");
    return decoder.decodeFrames(file, header, job);
}

} // namespace tg
