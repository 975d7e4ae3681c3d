#pragma once

#include "core/analysis/timeline/timeline_table.h"
#include "core/render/plane.h"

namespace tg {

/// How a cell of the heatmap is drawn. Where cells share a pixel, the highest of these wins, so that none
/// of the last four is ever hidden by a figure.
using Shade = uint16_t;

namespace shade {
inline constexpr Shade none = 0; ///< It has no such figure, as the first step has no change.
inline constexpr Shade gap = 1;
/// From here to `highest` run the 256 colours of the scale.
inline constexpr Shade lowest = 2;
inline constexpr Shade highest = lowest + 255;
inline constexpr Shade pending = highest + 1;
inline constexpr Shade unreadable = highest + 2;
inline constexpr Shade inf = highest + 3;
inline constexpr Shade nan = highest + 4;
} // namespace shade

/// One measure of some rows of a table, on a logarithmic scale.
struct TimelineShades {
    int64_t rows = 0;
    int64_t steps = 0;
    std::vector<Shade> cells; ///< Row by row.
    /// What the ends of the scale stand for. Values beyond them take the colour of the end.
    double low = 1;
    double high = 1;
    /// The scale is of each value over the median of its row, since norms differ by orders of magnitude.
    bool isPerRow = false;
    /// The figures are counts of bad values, so any but 0 wins over a cell that has not been read.
    bool isCount = false;

    Shade at(int64_t row, int64_t step) const { return cells[row * steps + step]; }
    /// `part` as `height` by `width` shades, which are at most its own.
    std::vector<Shade> pooled(const CellRect& part, int64_t height, int64_t width) const;
};

/// Counts of bad values are never per row. They take the scale, on which 0 is `lowest`.
TimelineShades shadesOf(const TimelineTable& table, std::span<const size_t> rows, Measure measure,
                        bool isPerRow);

/// The row's highest figure over its median, by which an exploding tensor stands out. 0 if it has none.
double peakRatioOf(const TimelineRow& row, Measure measure);

} // namespace tg
