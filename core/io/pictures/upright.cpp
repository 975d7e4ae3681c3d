#include "core/io/pictures/upright.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <cstring>
#include <limits>

namespace tg {
namespace {

/// Where the upright picture's first pixel is stored, and the steps from it, all in pixels.
struct Walk {
    int64_t first = 0;
    int64_t down = 0;
    int64_t across = 0;
};

Walk walkOf(int orientation, int64_t height, int64_t width) {
    const int64_t right = width - 1, bottom = (height - 1) * width;
    const std::array<Walk, 8> walks{{{0, width, 1},
                                     {right, width, -1},
                                     {bottom + right, -width, -1},
                                     {bottom, -width, 1},
                                     {0, 1, width},
                                     {bottom, 1, -width},
                                     {bottom + right, -1, -width},
                                     {right, -1, width}}};
    return walks.at(orientation - 1);
}

/// `pixelBytes` may be a constant's type, which makes each copy one move.
void copyAlong(const Walk& walk, const uint8_t* from, Block& to, auto pixelBytes) {
    constexpr int64_t band = 64; // Columns at a time, so that a quarter turn stays in the cache.
    const int64_t height = to.shape[0], width = to.shape[1], size = pixelBytes;
    uint8_t* out = to.data.writable().data();
    for (int64_t left = 0; left < width; left += band) {
        for (int64_t y = 0; y < height; ++y) {
            for (int64_t x = left; x < std::min(width, left + band); ++x)
                std::memcpy(out + (y * width + x) * size,
                            from + (walk.first + y * walk.down + x * walk.across) * size, pixelBytes);
        }
    }
}

/// Calls `convert` with the samples of each pixel and room for `channels` more.
template <typename T> Block eachPixel(const Block& pixels, DType dtype, int64_t channels, auto convert) {
    const int64_t count = pixels.shape[0] * pixels.shape[1], step = pixels.shape[2];
    if (count * channels * dtypeSize(dtype) > limits::pictureBytes)
        fail(ErrorKind::OverLimit, "its {} by {} pixels are over the limit of {} for a picture",
             pixels.shape[1], pixels.shape[0], formatBytes(limits::pictureBytes));
    Block seen = Block::allocate(dtype, {pixels.shape[0], pixels.shape[1], channels});
    const T* in = pixels.values<T>().data();
    T* out = seen.writable<T>().data();
    for (int64_t i = 0; i < count; ++i)
        convert(in + i * step, out + i * channels);
    return seen;
}

template <typename T> Block coloursOf(const Block& pixels, const PictureHeader& header) {
    constexpr uint64_t full = std::numeric_limits<T>::max();
    if (header.mode == "CMYK") {
        return eachPixel<T>(pixels, pixels.dtype, 3, [](const T* in, T* out) {
            const uint64_t light = full - in[3];
            for (int i = 0; i < 3; ++i)
                out[i] = static_cast<T>(light - (in[i] * light + full / 2) / full);
        });
    }
    if (header.mode == "LA") {
        return eachPixel<T>(pixels, pixels.dtype, 4, [](const T* in, T* out) {
            out[0] = out[1] = out[2] = in[0];
            out[3] = in[1];
        });
    }
    const int step = pixels.shape[2] == 1 ? 0 : 1;
    return eachPixel<T>(pixels, pixels.dtype, 4, [step, key = *header.transparent](const T* in, T* out) {
        bool isKey = true;
        for (int i = 0; i < 3; ++i) {
            out[i] = in[i * step];
            isKey &= out[i] == key[i];
        }
        out[3] = isKey ? 0 : full;
    });
}

Block throughPalette(const Block& pixels, const PictureHeader& header) {
    std::array<PaletteColour, 256> table;
    table.fill({0, 0, 0, 255});
    std::copy_n(header.palette.begin(), std::min(table.size(), header.palette.size()), table.begin());
    if (header.seenChannels() == 3)
        return eachPixel<uint8_t>(pixels, DType::UInt8, 3,
                                  [&](const uint8_t* in, uint8_t* out) { std::memcpy(out, &table[*in], 3); });
    const bool hasOwnAlpha = pixels.shape[2] == 2;
    return eachPixel<uint8_t>(pixels, DType::UInt8, 4, [&](const uint8_t* in, uint8_t* out) {
        std::memcpy(out, &table[*in], 4);
        out[3] = hasOwnAlpha ? in[1] : out[3];
    });
}

} // namespace

Block turnedUpright(const Block& pixels, int orientation) {
    if (orientation == 1 || pixels.count() == 0)
        return pixels;
    Shape shape = pixels.shape;
    const Walk walk = walkOf(orientation, shape[0], shape[1]);
    if (orientation > 4)
        std::swap(shape[0], shape[1]);
    Block turned = Block::allocate(pixels.dtype, shape);
    const size_t pixelBytes = pixels.data.size() / (shape[0] * shape[1]);
    if (pixelBytes == 1)
        copyAlong(walk, pixels.data.data(), turned, std::integral_constant<size_t, 1>());
    else if (pixelBytes == 3)
        copyAlong(walk, pixels.data.data(), turned, std::integral_constant<size_t, 3>());
    else
        copyAlong(walk, pixels.data.data(), turned, pixelBytes);
    return turned;
}

Block inSeenColours(const Block& stored, const PictureHeader& header) {
    Block pixels = stored;
    pixels.shape.resize(3, 1);
    if (pixels.dtype == DType::Bool)
        pixels = eachPixel<uint8_t>(pixels, DType::UInt8, 1,
                                    [](const uint8_t* in, uint8_t* out) { *out = *in != 0 ? 255 : 0; });
    if (header.isNegative)
        return eachPixel<uint16_t>(pixels, DType::UInt16, 1,
                                   [](const uint16_t* in, uint16_t* out) { *out = ~*in; });
    if (header.mode == "P" || header.mode == "PA")
        return throughPalette(pixels, header);
    if (header.mode != "CMYK" && header.mode != "LA" && !header.transparent)
        return pixels;
    return pixels.dtype == DType::UInt8 ? coloursOf<uint8_t>(pixels, header)
                                        : coloursOf<uint16_t>(pixels, header);
}

} // namespace tg
