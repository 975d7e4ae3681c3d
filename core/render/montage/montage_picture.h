#pragma once

#include "core/render/montage/montage.h"

namespace tg {

struct MontageOptions {
    /// Both count among the axes of the slice, from the end if negative.
    int64_t tileAxis = 0;
    std::optional<int64_t> channelAxis; ///< Otherwise it is guessed.
    std::optional<int64_t> columns;     ///< Otherwise the picture is about square.
    int64_t magnification = 1;          ///< Pixels to the side of a cell.
    bool isRangePerTile = false;
};

/// A whole montage in grey, in colour or as labels, as uint8 of shape (height, width, 4), with clear gaps.
/// This finds the range; the pixels are painted as they are read.
ArrayPtr montagePicture(const ArrayPtr& array, const Slice& slice, const MontageOptions& options, Job& job);

} // namespace tg
