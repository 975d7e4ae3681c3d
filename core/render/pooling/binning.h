#pragma once

#include "core/engine/tiles.h"
#include "core/render/pooling/stack.h"

namespace tg {

/// Cells that lie side by side in one row of a layer, which is one channel of one plane of a stack.
struct CellRun {
    int64_t layer = 0;
    int64_t row = 0;
    int64_t column = 0;
    int64_t count = 0;
    const uint8_t* values = nullptr;
    Range tileRows; ///< Those of its tile, whose values follow one another.
};

/// Where the values of a stream fall among the bins of a plane. Rows and columns count from the
/// plane's first cell, and bins are numbered as its values are.
class Binning {
public:
    /// Is told a bin, some of its cells, and the one value that they have.
    using VisitCells = std::function<void(int64_t, const CellRect&, double)>;

    /// The stream covers `part` of the plane.
    Binning(const PlaneSpec& spec, int stackAxis, const Plane& plane, const CellRect& part);

    /// What to stream.
    Box box() const;
    int64_t binAt(int64_t layer, int64_t row, int64_t column) const {
        return (layer * m_height + row / m_plane.rowBin) * m_width + column / m_plane.columnBin;
    }
    CellRect cellsOf(int64_t bin) const;

    /// Until `visit` returns false.
    void forEachRun(const Tile& tile, const std::function<bool(const CellRun&)>& visit) const;
    /// Once for each bin that the tile reaches.
    void forEachFilled(const FillTile& tile, const VisitCells& visit) const;
    /// Each stored value of a sparse array, and then the zeros of each bin that has any, with no cells.
    void forEachEntry(const Array& array, Job& job, const VisitCells& visit) const;

private:
    int64_t layerOf(int64_t plane, int64_t channel) const {
        return plane * m_spec.along(m_spec.channelAxis).count + channel;
    }

    const PlaneSpec& m_spec;
    int m_stackAxis;
    const Plane& m_plane;
    CellRect m_part;
    int64_t m_width;
    int64_t m_height;
};

} // namespace tg
