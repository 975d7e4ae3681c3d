#pragma once

#include "core/render/montage/montage_layout.h"
#include "core/render/picture.h"
#include "core/render/pooling/stack.h"

namespace tg {

/// A plane for each position along one more axis.
struct MontageSpec {
    PlaneSpec plane; ///< Its box covers all the tiles.
    int tileAxis = noAxis;

    /// Their indices in the array.
    Range indices() const { return plane.along(tileAxis); }
    /// The same, with only the tiles at these positions.
    MontageSpec part(const Range& positions) const;
    bool operator==(const MontageSpec&) const = default;
};

/// The values of neighbouring tiles, at no more than the resolution that they are shown in.
struct MontageTiles {
    Range positions;
    Plane stack; ///< See stack.h.

    int64_t channels() const { return stack.channels / positions.count; }
    /// Of the tile that is `number`th among these.
    ValueRange rangeOf(int64_t number) const;
};

/// Takes account of every cell, unless `isPreview`. Tiles in colour or of bytes count as photographs.
MontageTiles readTiles(const Array& array, const MontageSpec& spec, const Range& positions, Resolution most,
                       bool isPreview, Job& job, const ValueObserver& observe = {});

/// The scale for tiles that hold `range`. Floats from 0 to 1 and bytes keep their usual range only if
/// it is shared, as a range for each tile is asked for to bring out the faint ones.
ColourScale montageScale(const ColourChoice& choice, DType dtype, const ValueRange& range, bool isShared);

/// The rows of `layout` that hold `tiles`, which must begin a row, with clear gaps and captions.
/// `scaleOf` is asked about each, by its number among these.
Image paintTiles(const MontageTiles& tiles, const MontageLayout& layout,
                 const std::function<ColourScale(int64_t)>& scaleOf, Job& job);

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
