#pragma once

#include "core/render/plane.h"

// How the names and coordinates of axes decide the layout of a picture.
namespace tg {

enum class AxisKind {
    Unknown, ///< Only its length and its place can tell.
    X,
    Y,
    Colour,
    Other, ///< Such as time or depth: never colours, whatever its length.
};

enum class Degrees { None, North, East };

/// By the spellings of the CF conventions.
Degrees degreesIn(std::string_view unit);

/// One for each axis, or none if all are Unknown.
std::vector<AxisKind> axisKindsOf(const Array& array);

/// As the other `guessPlane`, but what `kinds` say comes before what the lengths suggest.
PlaneSpec guessPlane(const Slice& slice, bool allowColour, const std::vector<AxisKind>& kinds);

/// Whether the last coordinate is below the first. It reads those two, unless the axis is shown as stored.
bool coordinatesFall(const Axis& axis, Job& job);

/// Whether the first position of `range` belongs at the bottom of a picture.
bool runsUpward(Axis::Rising rising, bool coordinatesFall, const Range& range);

/// The same plane with its rows from the top of the picture down, so that north is up.
PlaneSpec upright(const Array& array, PlaneSpec spec, Job& job);

} // namespace tg
