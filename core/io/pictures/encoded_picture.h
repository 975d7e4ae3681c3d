#pragma once

#include "core/array/block.h"

// Pictures as files hold them: JPEG, PNG, WebP, TIFF, BMP and GIF. Of several frames, these take the first.
// All throw for a damaged picture, and before they allocate for one over `limits::pictureBytes`.
namespace tg {

class ByteSource;
class Job;

struct PictureSize {
    int64_t height = 0;
    int64_t width = 0;
    bool operator==(const PictureSize&) const = default;
};

/// Red, green, blue and opacity.
using PaletteColour = std::array<uint8_t, 4>;

struct PictureHeader {
    PictureSize size; ///< As stored.
    /// Those of `decodePicture`'s block.
    DType dtype = DType::UInt8;
    Shape shape;
    /// As Pillow names it: "L", "RGB", "P", "CMYK", "I;16" and so on.
    std::string mode;
    /// As EXIF numbers it, from 1 to 8.
    int orientation = 1;
    int64_t frames = 1;
    /// For the modes "P" and "PA". An index beyond it is black.
    std::vector<PaletteColour> palette;
    /// The one colour of a grey or RGB picture that is not drawn.
    std::optional<std::array<uint16_t, 3>> transparent;
    /// It is grey, and 0 is white.
    bool isNegative = false;

    PictureSize uprightSize() const { return orientation > 4 ? PictureSize{size.width, size.height} : size; }
    /// Whether the stored values are the picture as it is seen: upright, and grey, RGB or RGBA.
    bool isSeenAsStored() const;
    /// Of `decodeUpright`'s block: 1, 3 or 4.
    int64_t seenChannels() const;
    DType seenDtype() const { return dtype == DType::Bool ? DType::UInt8 : dtype; }
    /// Of `decodeFrames`' block. Throws if that is over the limit.
    Shape framesShape() const;
};

/// "jpeg", "png", "webp", "tiff", "bmp" or "gif", by the first 32 bytes of a file. Empty for any other.
std::string_view pictureFormatOf(std::string_view head);

PictureHeader readPictureHeader(const Bytes& file);
/// Reads as little of the file as its format allows.
PictureHeader readPictureHeader(const ByteSource& file, Job& job);

/// The stored values, as NumPy gets them from Pillow: (H, W) or (H, W, C), not turned, and with a palette's
/// indices in place of its colours. Samples of 16 bits stay whole. Only a TIFF is turned, as Pillow turns it.
Block decodePicture(const Bytes& file, Job& job);

/// The picture as it is seen: upright, of shape (H, W, C), and grey, RGB or RGBA. Samples keep their dtype,
/// except that bits become 0 and 255. With `enough`, it may be smaller than the picture where that is
/// quicker, but is at least that high or that wide.
Block decodeUpright(const Bytes& file, Job& job, std::optional<PictureSize> enough = {});

/// Every frame of an animated GIF, WebP or PNG as it is seen, each drawn over those before it: RGBA, of shape
/// (N, H, W, 4), and not turned. Samples are uint8, unless the picture's are uint16.
Block decodeFrames(const Bytes& file, Job& job);

} // namespace tg
