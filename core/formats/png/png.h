#pragma once

#include "core/formats/writer.h"
#include "core/render/image.h"

namespace tg {

/// One plane, grey or with colour channels, one pixel for each cell. Values of uint8 and uint16
/// are kept as they are; any others are coloured as the request says.
extern const Writer pngWriter;

/// The bytes of a PNG file in RGB, or in RGBA if the image has alpha.
std::string encodePng(const Image& image);

/// The same for bytes of shape (height, width, channels), with 1, 3 or 4 channels.
std::string encodePng(const uint8_t* pixels, int64_t height, int64_t width, int64_t channels);

/// Quickly, for opaque pixels that are each an Rgb.
std::string encodeScreenshot(const uint8_t* pixels, int64_t height, int64_t width);

/// With one byte to a pixel, for an image that is all grey. Given a `palette` of 256 colours,
/// each level of grey is stored as an index into it.
std::string encodeGreyPng(const Image& image, std::span<const Rgb> palette = {});

} // namespace tg
