#pragma once

#include <cstdint>

namespace tg::ui {

enum class AxisRole {
    Index,  ///< An integer in the slice, which its slider changes.
    Frames, ///< A range in the slice, which its slider steps through.
    Rows,
    Columns,
    Channels,
    Tiles,
    Reduced, ///< A range in the slice, over which the values are reduced.
};

/// What the slice text does not say about an axis.
struct AxisUse {
    AxisRole role = AxisRole::Index;
    int64_t frame = 0; ///< For Frames: the slider's position in the range.
    bool operator==(const AxisUse&) const = default;
};

} // namespace tg::ui
