#pragma once

#include "core/io/pictures/encoded_picture.h"

namespace tg::pictures {

/// Where a frame is drawn, and what becomes of that area before the next one is.
struct FramePlace {
    enum class Disposal { Keep, Clear, Restore };

    int64_t top = 0;
    int64_t left = 0;
    PictureSize size;
    Disposal disposal = Disposal::Keep;
    /// Otherwise it replaces what is there, with its transparency.
    bool isBlended = true;
    /// What `Clear` leaves.
    PaletteColour background{};

    bool isInside(PictureSize canvas) const {
        return top + size.height <= canvas.height && left + size.width <= canvas.width;
    }
};

/// Room for `decodeFrames`' result, uninitialised. Throws if that is over a limit.
Block allocateFrames(const PictureHeader& header, int64_t fileBytes);

/// Draws the frames of a GIF or a PNG over each other.
class Animation {
public:
    Animation(const PictureHeader& header, int64_t fileBytes);

    /// `pixels` come from `inSeenColours`. Throws Damaged for a frame too many, or outside the canvas.
    void add(const Block& pixels, const FramePlace& place);
    /// Throws Truncated if frames are lacking.
    Block finish() const;

private:
    template <typename T> void draw(const Block& pixels, const FramePlace& place);

    Block m_frames;
    int64_t m_count = 0;
    FramePlace m_last;
    /// The rows that the last frame covered, if they are to be restored.
    std::vector<uint8_t> m_covered;
};

} // namespace tg::pictures
