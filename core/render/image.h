#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace tg {

/// The colour of a pixel, as 0xAARRGGBB. The opacity is not premultiplied.
using Rgb = uint32_t;

constexpr Rgb rgbOf(uint8_t red, uint8_t green, uint8_t blue, uint8_t alpha = 255) {
    return Rgb{alpha} << 24 | Rgb{red} << 16 | Rgb{green} << 8 | blue;
}
constexpr uint8_t alphaOf(Rgb colour) {
    return colour >> 24;
}
constexpr uint8_t redOf(Rgb colour) {
    return colour >> 16 & 0xff;
}
constexpr uint8_t greenOf(Rgb colour) {
    return colour >> 8 & 0xff;
}
constexpr uint8_t blueOf(Rgb colour) {
    return colour & 0xff;
}
constexpr bool isGrey(Rgb colour) {
    return redOf(colour) == greenOf(colour) && greenOf(colour) == blueOf(colour);
}

/// A picture in memory: rows of pixels from the top down, with nothing between them.
class Image {
public:
    /// The pixels are not initialised. Without `hasAlpha`, they must all be made opaque.
    Image(int64_t width, int64_t height, bool hasAlpha)
        : m_width(width), m_height(height), m_hasAlpha(hasAlpha),
          m_pixels(std::make_unique_for_overwrite<Rgb[]>(width * height)) {}

    int64_t width() const { return m_width; }
    int64_t height() const { return m_height; }
    bool hasAlpha() const { return m_hasAlpha; }

    std::span<Rgb> pixels() { return {m_pixels.get(), static_cast<size_t>(m_width * m_height)}; }
    std::span<const Rgb> pixels() const { return {m_pixels.get(), static_cast<size_t>(m_width * m_height)}; }
    Rgb& pixel(int64_t x, int64_t y) { return m_pixels[y * m_width + x]; }
    Rgb pixel(int64_t x, int64_t y) const { return m_pixels[y * m_width + x]; }

private:
    int64_t m_width;
    int64_t m_height;
    bool m_hasAlpha;
    std::unique_ptr<Rgb[]> m_pixels;
};

} // namespace tg
