#pragma once

#include "core/io/pictures/decoders.h"

namespace tg::pictures {

/// Of the bits in a sample, which the colour type follows.
inline constexpr int64_t pngDepthOffset = 24;

struct PngChunk {
    /// Of its length, which the type, the data and a checksum follow.
    int64_t offset = 0;
    int64_t length = 0;
    uint32_t type = 0;

    /// The first follows the signature.
    static constexpr int64_t firstOffset = 8;
    static constexpr int64_t framingBytes = 12;

    static PngChunk at(File& file, int64_t offset) {
        return {offset, file.bigEndian(offset, 4), file.bigEndian(offset + 4, 4)};
    }
    int64_t data() const { return offset + 8; }
    int64_t end() const { return offset + framingBytes + length; }
    bool is(const char (&name)[5]) const {
        return type == uint32_t(name[0] << 24 | name[1] << 16 | name[2] << 8 | name[3]);
    }
};

Block decodePngFrames(const Bytes& bytes, const PictureHeader& header, Job& job);

} // namespace tg::pictures
