#include "core/engine/missing_values.h"
#include "core/render/gaps.h"
#include "core/render/pooling/bulk_sampler.h"
#include "core/render/pooling/kernels.h"
#include "core/render/pooling/label_pool.h"
#include "core/render/pooling/outliers.h"
#include "core/work/job.h"

#include <algorithm>
#include <array>

namespace tg {
namespace {

/// One column of ColumnFolds. It has no defaults, so that an array of them costs nothing to make.
struct Bin {
    double low;
    double high;
    double sum;
    double nonFinite;
};

/// As ColumnFolds::nonFinite, for the values of both.
double joinedNonFinite(double a, double b) {
    if (std::isnan(a) || b == 0)
        return a;
    return std::isnan(b) || a == 0 || a == b ? b : bothInfinities;
}

/// One of a tile's two axes, as it falls on the bins.
struct TileAxis {
    int64_t first = 0;
    int64_t count = 1;
    int64_t bin = 1;
    int64_t stride = 0; ///< Between bins.

    int64_t binOf(int64_t position) const { return (first + position) / bin; }
    /// Where the bin that holds `position` ends, within the tile.
    int64_t binEnd(int64_t position) const { return std::min(count, (binOf(position) + 1) * bin - first); }
};

/// Gathers bins in the plane itself, whose values are their sums until `finish`.
class BinAccumulator {
public:
    BinAccumulator(const PlaneSpec& spec, int stackAxis, Plane& plane)
        : m_spec(spec), m_stackAxis(stackAxis), m_plane(plane), m_width(plane.width()),
          m_area(m_width * plane.height()) {
        plane.lows.assign(plane.values.size(), INFINITY);
        plane.highs.assign(plane.values.size(), -INFINITY);
    }

    void add(const Tile& tile) {
        const auto tileAxisOf = [&](int axis, int64_t bin, int64_t stride) {
            return axis == noAxis ? TileAxis{}
                                  : TileAxis{tile.origin[axis], tile.block.shape[axis], bin, stride};
        };
        TileAxis outer = tileAxisOf(m_spec.rowAxis, m_plane.rowBin, m_width);
        TileAxis inner = tileAxisOf(m_spec.columnAxis, m_plane.columnBin, 1);
        const auto [outerAxis, innerAxis] = std::minmax(m_spec.rowAxis, m_spec.columnAxis);
        if (outerAxis != m_spec.rowAxis)
            std::swap(outer, inner);
        if (inner.count == 1) // Then the outer axis is contiguous, and makes the better run.
            std::swap(outer, inner);
        const Bytes values = inAxisOrder(tile.block, {m_stackAxis, m_spec.channelAxis, outerAxis, innerAxis});
        const TileAxis planes = tileAxisOf(m_stackAxis, 1, 0);
        const TileAxis channels = tileAxisOf(m_spec.channelAxis, 1, 0);
        const int64_t layerBytes = outer.count * inner.count * dtypeSize(tile.block.dtype);
        for (int64_t layer = 0; layer < planes.count * channels.count; ++layer)
            addLayer(
                tile.block.dtype, values.data() + layer * layerBytes, outer, inner,
                firstBinOf(planes.first + layer / channels.count, channels.first + layer % channels.count));
    }

    void add(const FillTile& tile, const Binning& binning) {
        const std::scoped_lock lock(m_mutex);
        binning.forEachFilled(
            tile, [this](int64_t bin, const CellRect& cells, double value) { add(bin, cells, value); });
    }

    /// For a tile of doubles, some of which may be gaps. Every tile of the plane must come this way.
    void addAroundGaps(const Tile& tile, const Binning& binning) {
        const std::scoped_lock lock(m_mutex);
        m_present.resize(m_plane.values.size());
        m_hasGap.resize(m_plane.values.size());
        m_plane.range.include(tile.block.values<double>());
        binning.forEachRun(tile, [this, &binning](const CellRun& run) {
            const auto* values = reinterpret_cast<const double*>(run.values);
            int64_t bin = binning.binAt(run.layer, run.row, run.column);
            for (int64_t at = 0; at < run.count; ++bin) {
                const int64_t end =
                    std::min(run.count, at + m_plane.columnBin - (run.column + at) % m_plane.columnBin);
                Bin part{INFINITY, -INFINITY, 0, 0};
                for (; at < end; ++at) {
                    if (const double value = values[at]; std::isfinite(value)) {
                        part = {std::min(part.low, value), std::max(part.high, value), part.sum + value,
                                part.nonFinite};
                        ++m_present[bin];
                    } else if (isGap(value)) {
                        m_hasGap[bin] = true;
                    } else {
                        part.nonFinite = joinedNonFinite(part.nonFinite, value);
                    }
                }
                merge(bin, part);
            }
            return true;
        });
    }

    /// As Binning::VisitCells, for one thread at a time.
    void add(int64_t bin, const CellRect& cells, double value) {
        if (std::isfinite(value)) {
            merge(bin, {value, value, value * static_cast<double>(cells.rows * cells.columns), 0});
            if (value > 0)
                m_plane.range.lowestPositive = std::min(m_plane.range.lowestPositive, value);
        } else {
            noteNonFinite(bin, value);
            m_plane.range.include({&value, 1});
        }
    }

    std::vector<Tie> finish() {
        Plane& plane = m_plane;
        const auto average = [&](int64_t first, int64_t count, int64_t cells) {
            takeMeans(std::span(plane.values).subspan(first, count), plane.lows.data() + first,
                      plane.highs.data() + first, cells);
        };
        if (m_present.empty())
            forEachRun(average);
        for (int64_t bin = 0; bin < std::ssize(m_present); ++bin) {
            if (m_present[bin] > 0)
                average(bin, 1, m_present[bin]);
            else if (m_nonFinite.empty() || m_nonFinite[bin] == 0)
                plane.values[bin] = plane.lows[bin] = plane.highs[bin] = gapValue;
        }
        std::vector<Tie> ties;
        for (int64_t bin = 0; bin < std::ssize(m_nonFinite); ++bin) {
            if (m_nonFinite[bin] == 0)
                continue;
            plane.values[bin] = m_nonFinite[bin] == bothInfinities ? INFINITY : m_nonFinite[bin];
            if (m_nonFinite[bin] == bothInfinities)
                ties.push_back({bin, -INFINITY, INFINITY});
            if (plane.lows[bin] > plane.highs[bin]) {
                plane.lows[bin] = m_nonFinite[bin] == bothInfinities ? -INFINITY : m_nonFinite[bin];
                plane.highs[bin] = plane.values[bin];
            }
        }
        plane.range.include(plane.lows);
        plane.range.include(plane.highs);
        std::ranges::copy(bringOutOutliers(plane, m_spec.isPhotograph), std::back_inserter(ties));
        return ties;
    }

    /// For the finished plane. A NaN or an Inf comes before a gap.
    void showEveryGap() {
        for (size_t bin = 0; bin < m_hasGap.size(); ++bin) {
            if (m_hasGap[bin] && std::isfinite(m_plane.values[bin]))
                m_plane.values[bin] = gapValue;
        }
    }

private:
    int64_t firstBinOf(int64_t plane, int64_t channel) const {
        return (plane * m_spec.along(m_spec.channelAxis).count + channel) * m_area;
    }

    /// Visits neighbouring bins that have as many cells as each other. The last of a row may have fewer.
    template <typename Visit> void forEachRun(const Visit& visit) const {
        const Plane& plane = m_plane;
        const int64_t whole = plane.cells.columns / plane.columnBin;
        for (int64_t layer = 0, bin = 0; layer < plane.channels && m_width > 0; ++layer) {
            for (int64_t left = plane.cells.rows; left > 0; left -= plane.rowBin, bin += m_width) {
                const int64_t rows = std::min(left, plane.rowBin);
                visit(bin, whole, rows * plane.columnBin);
                if (whole < m_width)
                    visit(bin + whole, 1, rows * (plane.cells.columns % plane.columnBin));
            }
        }
    }

    void merge(int64_t bin, const Bin& more) {
        m_plane.lows[bin] = std::min(m_plane.lows[bin], more.low);
        m_plane.highs[bin] = std::max(m_plane.highs[bin], more.high);
        m_plane.values[bin] += more.sum;
        if (more.nonFinite != 0) [[unlikely]]
            noteNonFinite(bin, more.nonFinite);
    }

    void noteNonFinite(int64_t bin, double nonFinite) {
        m_nonFinite.resize(m_plane.values.size());
        m_nonFinite[bin] = static_cast<float>(joinedNonFinite(m_nonFinite[bin], nonFinite));
    }

    void addLayer(DType dtype, const uint8_t* values, const TileAxis& outer, const TileAxis& inner,
                  int64_t firstBin) {
        constexpr int64_t wrapped = 32;
        const int64_t size = dtypeSize(dtype);
        const int64_t mostRows = Strip::mostValues / std::min(inner.count, Strip::mostColumns);
        for (int64_t row = 0, rows = 0; row < outer.count; row += rows) {
            rows = std::min(outer.binEnd(row) - row, mostRows);
            for (int64_t column = 0, columns = 0; column < inner.count; column += columns) {
                columns = std::min(inner.count - column, Strip::mostColumns);
                Strip strip{dtype, values + (row * inner.count + column) * size, rows, columns, inner.count};
                const int64_t leftInBin = inner.binEnd(column) - column;
                // A long run within one bin, as a line has, is wrapped into rows, since those vectorise.
                if (rows == 1 && leftInBin >= 4 * wrapped) {
                    columns = std::min(leftInBin, Strip::mostValues) / wrapped * wrapped;
                    strip = {dtype, strip.first, columns / wrapped, wrapped, wrapped};
                } else if (rows == 1 && inner.bin >= 8 * wrapped) {
                    strip.columns = columns = leftInBin;
                }
                addStrip(strip, leftInBin, inner,
                         firstBin + outer.binOf(row) * outer.stride + inner.binOf(column) * inner.stride);
            }
        }
    }

    /// Folds the rows on to each other, which vectorises, and only then across.
    void addStrip(const Strip& strip, int64_t leftInBin, const TileAxis& inner, int64_t firstBin) {
        std::array<double, Strip::mostColumns> low, high, sum, nonFinite;
        ValueRange range;
        const bool areFinite =
            foldStrip(strip, m_spec.part, {low.data(), high.data(), sum.data(), nonFinite.data()}, range);
        std::array<Bin, Strip::mostColumns> across;
        int64_t used = 0;
        for (int64_t i = 0, binEnd = leftInBin; i < strip.columns; binEnd += inner.bin) {
            const int64_t end = std::min(binEnd, strip.columns);
            Bin bin{low[i], high[i], sum[i], 0};
            for (int64_t at = i; !areFinite && at < end; ++at)
                bin.nonFinite = joinedNonFinite(bin.nonFinite, nonFinite[at]);
            for (++i; i < end; ++i)
                bin = {std::min(bin.low, low[i]), std::max(bin.high, high[i]), bin.sum + sum[i],
                       bin.nonFinite};
            across[used++] = bin;
        }
        const std::scoped_lock lock(m_mutex);
        m_plane.range.merge(range);
        for (int64_t i = 0; i < used; ++i)
            merge(firstBin + i * inner.stride, across[i]);
    }

    const PlaneSpec& m_spec;
    int m_stackAxis;
    Plane& m_plane;
    int64_t m_width;
    int64_t m_area;
    std::vector<float> m_nonFinite; ///< Empty until there is one.
    std::vector<int64_t> m_present; ///< Only with gaps: how many finite values each bin has.
    std::vector<bool> m_hasGap;     ///< Likewise.
    std::mutex m_mutex;
};

} // namespace

Plane poolStack(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                Resolution most, GapsShow gaps, Job& job, const ValueObserver& observe) {
    Plane plane = blankStack(spec, stackAxis, cells, most);
    const Binning binning(spec, stackAxis, plane, {0, 0, cells.rows, cells.columns});
    const int64_t count = elementCount(shapeOf(binning.box()));
    if (array.validity && presenceIn(array, binning.box(), job) == true) {
        Array whole = array;
        whole.validity = nullptr;
        return poolStack(whole, spec, stackAxis, cells, most, gaps, job, observe);
    }
    job.expect(count);
    BinAccumulator pool(spec, stackAxis, plane);
    LabelPool labels(binning, array.dtype, plane);
    BulkSampler bulk(spec, array.dtype, shapeOf(binning.box()));
    if (array.validity) {
        forEachTileWithValidity(array, binning.box(), job, [&](const Tile& tile) {
            pool.addAroundGaps({tile.number, tile.origin, doublesWithGaps(tile.block, spec.part)}, binning);
            bulk.add(tile.block, tile.origin);
            if (observe)
                observe(presentValuesOf(tile.block), 1);
        });
    } else if (array.sparse()) {
        binning.forEachEntry(array, job, [&](int64_t bin, const CellRect& own, double value) {
            pool.add(bin, own, value);
            labels.add(bin, own, value);
        });
        job.advance(count);
    } else {
        const auto addStored = [&](const Tile& tile) {
            pool.add(tile);
            labels.add(tile);
            bulk.add(tile.block, tile.origin);
            if (observe)
                observe(tile.block, 1);
        };
        const auto addFill = [&](const FillTile& tile) {
            pool.add(tile, binning);
            labels.add(tile);
            bulk.addFill(tile.block, elementCount(tile.shape));
            if (observe)
                observe(tile.block, elementCount(tile.shape));
        };
        forEachStoredTile(array, binning.box(), TileOrder::Any, job, addStored, addFill,
                          Checksums::OnlyIfQuick);
    }
    labels.finish();
    settleTies(array, spec, stackAxis, pool.finish(), plane, job);
    bulk.describe(plane.range);
    if (gaps == GapsShow::WhereAnyIs)
        pool.showEveryGap();
    return plane;
}

} // namespace tg
