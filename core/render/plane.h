#pragma once

#include "core/array/array.h"
#include "core/array/convert.h"
#include "core/render/colours/label_colours.h"

#include <cmath>

namespace tg {

/// Cells of a plane, by position.
struct CellRect {
    int64_t row = 0;
    int64_t column = 0;
    int64_t rows = 0;
    int64_t columns = 0;

    bool isEmpty() const { return rows <= 0 || columns <= 0; }
    bool contains(int64_t atRow, int64_t atColumn) const {
        return atRow >= row && atRow < row + rows && atColumn >= column && atColumn < column + columns;
    }
    bool operator==(const CellRect&) const = default;
};

inline constexpr int noAxis = -1;

/// A box seen as rows, columns and colour channels. Its other axes have one index each.
struct PlaneSpec {
    Box box;
    int rowAxis = noAxis;
    int columnAxis = noAxis;
    int channelAxis = noAxis;
    ComplexPart part = ComplexPart::Magnitude;
    bool isPhotograph = false; ///< It changes only how cells are pooled.

    /// A single position for `noAxis`.
    Range along(int axis) const { return axis == noAxis ? Range::only(0) : box[axis]; }
    CellRect allCells() const { return {0, 0, along(rowAxis).count, along(columnAxis).count}; }
    /// The part of the box that `cells` covers, taking each so-many-th row and column.
    Box boxOf(const CellRect& cells, int64_t rowStep = 1, int64_t columnStep = 1) const;
    /// Where a cell lies in values of this shape that were read from `boxOf`.
    int64_t positionIn(const Shape& shape, int64_t row, int64_t column, int64_t channel = 0) const;
    bool operator==(const PlaneSpec&) const = default;
};

/// The finite values of a plane, and which other kinds it holds.
struct ValueRange {
    double low = INFINITY;
    double high = -INFINITY;
    double lowestPositive = INFINITY;
    bool hasNan = false;
    bool hasPlusInf = false;
    bool hasMinusInf = false;
    bool isNanMissing = false; ///< See `masksWithNan`.
    bool hasGaps = false;      ///< See `gapValue`, which does not count as a NaN.
    /// Where nearly all the values lie, and whether they spread to both sides of zero: see BulkSampler. Only
    /// a plane of one channel has these.
    double bulkLow = INFINITY;
    double bulkHigh = -INFINITY;
    bool isSigned = false;

    bool isEmpty() const { return low > high; }
    /// Whether it lies outside the bulk by over one and a half times the bulk's span. In normal noise, that
    /// takes eight deviations.
    bool isOutlier(double value) const;
    bool hasOutliers() const { return isOutlier(low) || isOutlier(high); }
    void include(std::span<const double> values);
    void merge(const ValueRange& other);
};

/// Cells of a plane at no more than a screen's resolution. One value stands for a bin of cells.
struct Plane {
    CellRect cells;
    int64_t rowBin = 1;
    int64_t columnBin = 1;
    int64_t channels = 1;
    /// Channel after channel, each row after row.
    std::vector<double> values;
    /// Only when pooled: the finite extremes of each bin.
    std::vector<double> lows;
    std::vector<double> highs;
    /// Only when pooled, and if the values can be labels: for each bin, one that it holds.
    std::vector<double> labels;
    /// Only when each bin is one cell: the values themselves.
    std::optional<Block> exact;
    ValueRange range;
    LabelTally tally;

    int64_t height() const { return divideUp(cells.rows, rowBin); }
    int64_t width() const { return divideUp(cells.columns, columnBin); }
    /// Whether it takes account of every cell.
    bool isComplete() const { return exact || !lows.empty(); }
    /// What a picture in this map shows. A mask keeps to its labels, unless the map is one for signs. In that
    /// one, cells of both signs do not cancel: see `withoutCancelling`.
    std::vector<double> valuesFor(ColourMap map) const;
};

struct Resolution {
    int64_t width = 1;
    int64_t height = 1;
};

/// Quick: reads the first cell of each bin.
Plane samplePlane(const Array& array, const PlaneSpec& spec, const CellRect& cells, Resolution most,
                  Job& job);

/// Streams every cell. A bin shows its NaN or Inf if it has one, an outlier if it has one, and else
/// about its mean: see outliers.h. The plane of −A is the negative of that of A. A NaN that stands for a
/// missing value shows only where the bin has no other.
Plane poolPlane(const Array& array, const PlaneSpec& spec, const CellRect& cells, Resolution most, Job& job);

/// A plane with its bins chosen and no values yet.
Plane blankPlane(const PlaneSpec& spec, const CellRect& cells, Resolution most);

/// Picks rows, columns and, if `allowColour` and the lengths suggest HWC or CHW, channels from the
/// last axes that `slice` keeps. With one such axis it gives columns alone. The box is the slice's.
PlaneSpec guessPlane(const Slice& slice, bool allowColour);

} // namespace tg
