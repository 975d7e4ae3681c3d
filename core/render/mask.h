#pragma once

#include "core/render/plane.h"

// Labels that are drawn over a picture.
namespace tg {

/// For each axis of `mask`, the axis of `image` that it runs along. It may lack axes that are not in the
/// plane, or have length 1 there. Throws Usage unless it holds labels, and fits.
std::vector<int> maskAxes(const Array& mask, const Array& image, const PlaneSpec& spec);

/// The cells of `mask` that lie over those of `spec`. Throws as `maskAxes` does.
PlaneSpec maskPlane(const Array& mask, const Array& image, const PlaneSpec& spec);

/// The labels of some cells, at no more than a screen's resolution. A uint64 keeps its bits.
struct MaskPicture {
    static constexpr size_t mostListed = 12;

    CellRect cells;
    int64_t width = 0;
    int64_t height = 0;
    /// For each bin, the label nearest to its middle, and 0 only if it holds no other.
    std::vector<int64_t> labels;
    /// The lowest in the cells apart from 0, in rising order. One more than `mostListed` stands for the rest.
    std::vector<int64_t> listed;
};

MaskPicture poolMask(const Array& mask, const PlaneSpec& spec, const CellRect& cells, Resolution most,
                     Job& job);

/// Transparent for 0. Labels that have no colour of their own share those of the others.
Rgb maskColour(int64_t label);

} // namespace tg
