#include "core/engine/sparse_reader.h"
#include "core/engine/tiles.h"
#include "core/render/kernels.h"
#include "core/render/plane.h"
#include "core/work/job.h"

#include <algorithm>
#include <array>

namespace tg {
namespace {

struct Bin {
    double low = INFINITY;
    double high = -INFINITY;
    double sum = 0;
    double odd = 0; ///< As in ColumnFolds.

    void merge(const Bin& other) {
        low = std::min(low, other.low);
        high = std::max(high, other.high);
        sum += other.sum;
        odd = other.odd == 0 || std::isnan(odd) ? odd : other.odd;
    }

    double shown(int64_t cells) const {
        const double mean = sum / static_cast<double>(cells);
        if (odd != 0)
            return odd;
        return high - mean >= mean - low ? high : low;
    }
};

/// One of a tile's two axes, as it falls on the bins.
struct Side {
    int64_t first = 0;
    int64_t count = 1;
    int64_t bin = 1;
    int64_t stride = 0; ///< Between bins.

    int64_t binOf(int64_t position) const { return (first + position) / bin; }
    /// Where the bin that holds `position` ends, within the tile.
    int64_t binEnd(int64_t position) const { return std::min(count, (binOf(position) + 1) * bin - first); }
};

class Pool {
public:
    Pool(const PlaneSpec& spec, const Plane& plane)
        : m_spec(spec), m_plane(plane), m_bins(plane.height() * plane.width()) {}

    void add(const Tile& tile) {
        const auto sideOf = [&](int axis, int64_t bin, int64_t stride) {
            return axis == noAxis ? Side{} : Side{tile.origin[axis], tile.block.shape[axis], bin, stride};
        };
        Side outer = sideOf(m_spec.rowAxis, m_plane.rowBin, m_plane.width());
        Side inner = sideOf(m_spec.columnAxis, m_plane.columnBin, 1);
        if (m_spec.rowAxis > m_spec.columnAxis)
            std::swap(outer, inner);
        if (inner.count == 1) // Then the outer axis is contiguous, and makes the better run.
            std::swap(outer, inner);
        for (int64_t line = 0; line < outer.count; line = outer.binEnd(line)) {
            for (int64_t strip = 0; strip < inner.count; strip += stripWidth)
                addStrip(tile.block, outer, line, inner, strip);
        }
    }

    /// Takes the stored values one by one, and the fill once for each bin that they do not cover.
    void addSparse(const Array& array, const Box& box, Job& job) {
        const Shape shape = shapeOf(box);
        const Shape strides = rowMajorStrides(shape);
        const auto along = [&](int axis, int64_t position) {
            return axis == noAxis ? 0 : position / strides[axis] % shape[axis];
        };
        std::vector<int64_t> stored(m_bins.size());
        forEachSparsePart(array, box, job, [&](const SparsePart& part) {
            std::vector<double> values(part.positions.size());
            toDoubles(array.dtype, part.values.data.data(), values, m_spec.part);
            for (size_t i = 0; i < values.size(); ++i) {
                const int64_t bin =
                    along(m_spec.rowAxis, part.positions[i]) / m_plane.rowBin * m_plane.width() +
                    along(m_spec.columnAxis, part.positions[i]) / m_plane.columnBin;
                const double value = values[i];
                m_bins[bin].merge(std::isfinite(value) ? Bin{value, value, value} : Bin{.odd = value});
                ++stored[bin];
            }
        });
        size_t bin = 0;
        for (int64_t rows = m_plane.cells.rows; rows > 0; rows -= m_plane.rowBin) {
            for (int64_t columns = m_plane.cells.columns; columns > 0; columns -= m_plane.columnBin, ++bin) {
                if (stored[bin] < std::min(rows, m_plane.rowBin) * std::min(columns, m_plane.columnBin))
                    m_bins[bin].merge({0, 0});
            }
        }
        job.advance(elementCount(shape));
    }

    const std::vector<Bin>& bins() const { return m_bins; }

private:
    static constexpr int64_t stripWidth = 512;

    /// Folds the lines of one bin on to each other, which vectorises, and only then across.
    void addStrip(const Block& block, const Side& outer, int64_t firstLine, const Side& inner,
                  int64_t strip) {
        const int64_t width = std::min(stripWidth, inner.count - strip);
        std::array<double, stripWidth> values;
        std::array<double, stripWidth> low;
        std::array<double, stripWidth> high;
        std::array<double, stripWidth> sum{};
        std::array<double, stripWidth> odd{};
        low.fill(INFINITY);
        high.fill(-INFINITY);
        const auto row = std::span(values).first(width);
        for (int64_t line = firstLine; line < outer.binEnd(firstLine); ++line) {
            const int64_t position = line * inner.count + strip;
            toDoubles(block.dtype, block.data.data() + position * dtypeSize(block.dtype), row, m_spec.part);
            foldRow(row, {low.data(), high.data(), sum.data(), odd.data()});
        }

        std::array<Bin, stripWidth> across;
        int64_t used = 0;
        for (int64_t i = 0, end = inner.binEnd(strip) - strip; i < width; ++used, end += inner.bin) {
            Bin bin;
            for (; i < std::min(end, width); ++i)
                bin.merge({low[i], high[i], sum[i], odd[i]});
            across[used] = bin;
        }
        const int64_t first = outer.binOf(firstLine) * outer.stride + inner.binOf(strip) * inner.stride;
        const std::scoped_lock lock(m_mutex);
        for (int64_t i = 0; i < used; ++i)
            m_bins[first + i * inner.stride].merge(across[i]);
    }

    const PlaneSpec& m_spec;
    const Plane& m_plane;
    std::mutex m_mutex;
    std::vector<Bin> m_bins;
};

} // namespace

Plane poolPlane(const Array& array, const PlaneSpec& spec, const CellRect& cells, Resolution most, Job& job) {
    Plane plane = blankPlane(spec, cells, most);
    plane.lows.resize(plane.values.size());
    plane.highs.resize(plane.values.size());
    job.expect(cells.rows * cells.columns * plane.channels);

    size_t at = 0;
    for (int64_t channel = 0; channel < plane.channels; ++channel) {
        Box box = spec.boxOf(cells);
        if (spec.channelAxis != noAxis)
            box[spec.channelAxis] = box[spec.channelAxis].part(channel, 1);
        Pool pool(spec, plane);
        if (array.sparse())
            pool.addSparse(array, box, job);
        else
            forEachTile(
                array, box, TileOrder::Any, job, [&](const Tile& tile) { pool.add(tile); },
                Checksums::OnlyIfQuick);

        auto bin = pool.bins().begin();
        for (int64_t row = 0; row < cells.rows; row += plane.rowBin) {
            for (int64_t column = 0; column < cells.columns; column += plane.columnBin, ++bin, ++at) {
                plane.values[at] = bin->shown(std::min(plane.rowBin, cells.rows - row) *
                                              std::min(plane.columnBin, cells.columns - column));
                const bool hasFinite = bin->low <= bin->high;
                plane.lows[at] = hasFinite ? bin->low : bin->odd;
                plane.highs[at] = hasFinite ? bin->high : bin->odd;
            }
        }
    }
    for (const auto* values : {&plane.values, &plane.lows, &plane.highs})
        plane.range.include(*values);
    return plane;
}

} // namespace tg
