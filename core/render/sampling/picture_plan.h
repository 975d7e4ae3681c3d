#pragma once

#include "core/render/plane.h"

namespace tg {

/// How to get a picture without reading more than the window may unasked.
struct PicturePlan {
    /// The bytes that reading every cell takes.
    int64_t cost = 0;
    bool isOverLimit = false;
    /// That of a sample which is within the limit, and adds little to the cost of the whole. Nothing if there
    /// is none. Over the limit it does not depend on the screen, so that a resize fetches no other cells.
    std::optional<Resolution> sample;
};

/// The limit for one picture of this array. One whose cost the user has agreed to has none.
int64_t pictureLimit(const Array& array);

/// Where each row is a line of its own, a sample must have them all.
enum class SampledRows { Some, All };

/// The spec's box may hold several planes, as that of a montage does.
PicturePlan planPicture(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells, Resolution most,
                        SampledRows rows, Job& job);

/// Reads a few cells from all over the plane, to find whether it can be read. They are a small part of the
/// limit.
void probePicture(const ArrayPtr& array, const PlaneSpec& spec, Job& job);

/// The same complete plane with its bins joined until they fit, which reads nothing. A bin shows the NaN or
/// Inf of any that it joins, and else the value that lies furthest from their mean.
Plane coarsened(const Plane& plane, Resolution most);

} // namespace tg
