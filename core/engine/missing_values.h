#pragma once

#include "core/engine/tiles.h"

// The ways to read an array that has a validity mask. Every other way refuses it, so that no figure or
// picture takes a missing value for whatever is stored in its place. These take a regular array too.
namespace tg {

/// Whether all the values in `box` are present, or else none is, if that is known without reading.
std::optional<bool> presenceIn(const Array& array, const Box& box, Job& job);

/// As `readBox`, with the block's validity.
Block readWithValidity(const Array& array, const Box& box, Job& job);

/// As `forEachTile` in any order, with each block's validity.
void forEachTileWithValidity(const Array& array, const Box& box, Job& job,
                             const std::function<void(const Tile&)>& consume);

/// What `forEachTile` gives as Unplaced: the values that are present, which for Items are those of each item.
void forEachPresentValue(const Array& array, const Box& box, Job& job,
                         const std::function<void(const Tile&)>& consume);

/// Consecutive items of an array of Items.
struct ItemRun {
    int64_t first = 0; ///< By position in the range that is visited.
    Range indices;
    /// Nothing for one that is missing.
    std::vector<std::optional<Block>> items;
};

ItemRun readItems(const Array& array, const Range& indices, Job& job);

/// Visits the items of `range` in order, in runs that suit the memory budget.
void forEachItemRun(const Array& array, const Range& range, Job& job,
                    const std::function<void(const ItemRun&)>& visit);

/// The indices of the array that a tile of `box` holds.
Box boxOf(const Tile& tile, const Box& box);

/// The values that are not missing, along one axis.
Block presentValuesOf(const Block& block);

/// For a target that has no null: NaN or NaT for each missing value, with integers and bools as float64.
/// Only `wanted` may be read of it, which throws if that would round an integer, or if a string is missing.
ArrayPtr withMissingAsNan(const ArrayPtr& array, const Box& wanted);

} // namespace tg
