#pragma once

#include "core/array/block.h"

// Pictures as files hold them: JPEG, PNG, WebP, TIFF, BMP and GIF. Of several frames, these take the first.
// All throw for a damaged picture, and before they allocate for one over `limits::pictureBytes`.
namespace tg {

class Job;

struct PictureSize {
    int64_t height = 0;
    int64_t width = 0;
    bool operator==(const PictureSize&) const = default;
};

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

    PictureSize uprightSize() const { return orientation > 4 ? PictureSize{size.width, size.height} : size; }
    /// Whether the stored values are the picture as it is seen: upright, and grey, RGB or RGBA.
    bool isSeenAsStored() const;
};

/// "jpeg", "png", "webp", "tiff", "bmp" or "gif", by the first 32 bytes of a file. Empty for any other.
std::string_view pictureFormatOf(std::string_view head);

PictureHeader readPictureHeader(const Bytes& file);

/// The stored values, as NumPy gets them from Pillow: (H, W) or (H, W, C), not turned, and with a palette's
/// indices in place of its colours.
Block decodePicture(const Bytes& file, Job& job);

/// The picture as it is seen: upright, of shape (H, W, C), and grey, RGB or RGBA. Samples keep their dtype,
/// except that bits become 0 and 255. With `enough`, it may be smaller than the picture where that is
/// quicker, but is at least that high or that wide.
Block decodeUpright(const Bytes& file, Job& job, std::optional<PictureSize> enough = {});

} // namespace tg
