#pragma once

#include "core/io/pictures/encoded_picture.h"
#include "core/io/pictures/picture_file.h"

// What the decoders of the formats share.
namespace tg::pictures {

struct Decoder {
    std::string_view name;
    PictureHeader (*readHeader)(File&);
    Block (*decode)(const Bytes&, const PictureHeader&, Job&);
    /// Null unless the format has animations. See `decodeFrames`.
    Block (*decodeFrames)(const Bytes&, const PictureHeader&, Job&) = nullptr;
};

extern const Decoder bmpDecoder;
extern const Decoder gifDecoder;
extern const Decoder jpegDecoder;
extern const Decoder pngDecoder;
extern const Decoder tiffDecoder;
extern const Decoder webpDecoder;

/// At a size that is `divisor` times smaller, rounded up. That is 1, 2, 4 or 8.
Block decodeSmallerJpeg(const Bytes& file, const PictureHeader& header, int divisor, Job& job);

/// Throws if the size is empty, or over the limit.
PictureHeader headerOf(PictureSize size, std::string mode, int64_t channels, DType dtype = DType::UInt8);

/// For a format in which few bytes can stand for any number of pixels: keeps a false size from taking memory.
void requireInProportion(int64_t decodedBytes, int64_t fileBytes);

/// One of a row of samples of up to 16 bits, which lie end to end with their highest bits first.
inline uint16_t packedSample(const uint8_t* row, int64_t index, int bits) {
    const int64_t end = (index + 1) * bits;
    uint32_t window = 0;
    for (int64_t byte = index * bits / 8; byte * 8 < end; ++byte)
        window = window << 8 | row[byte];
    return static_cast<uint16_t>(window >> (-end & 7) & ((1U << bits) - 1));
}

/// Collects what a file's metadata says of its orientation. EXIF counts before XMP, and damage in either is
/// passed over, as viewers do.
class OrientationTags {
public:
    void readExif(std::string_view exif);
    void readXmp(std::string_view xmp);
    int orientation() const;

private:
    std::optional<int64_t> m_exif;
    std::optional<int64_t> m_xmp;
};

} // namespace tg::pictures
