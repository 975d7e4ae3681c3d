#include "core/render/pooling/binning.h"

#include "core/engine/sparse_reader.h"

namespace tg {
namespace {

Range rangeAlong(int axis, const Index& origin, const Shape& shape) {
    return axis == noAxis ? Range::only(0) : Range{origin[axis], 1, shape[axis]};
}

} // namespace

Binning::Binning(const PlaneSpec& spec, int stackAxis, const Plane& plane, const CellRect& part)
    : m_spec(spec), m_stackAxis(stackAxis), m_plane(plane), m_part(part), m_width(plane.width()),
      m_height(plane.height()) {}

Box Binning::box() const {
    return m_spec.boxOf(
        {m_plane.cells.row + m_part.row, m_plane.cells.column + m_part.column, m_part.rows, m_part.columns});
}

CellRect Binning::cellsOf(int64_t bin) const {
    const int64_t row = bin / m_width % m_height * m_plane.rowBin;
    const int64_t column = bin % m_width * m_plane.columnBin;
    return {row, column, std::min(m_plane.rowBin, m_plane.cells.rows - row),
            std::min(m_plane.columnBin, m_plane.cells.columns - column)};
}

void Binning::forEachRun(const Tile& tile, const std::function<bool(const CellRun&)>& visit) const {
    const auto along = [&](int axis) { return rangeAlong(axis, tile.origin, tile.block.shape); };
    const Range planes = along(m_stackAxis);
    const Range channels = along(m_spec.channelAxis);
    const Range rows = along(m_spec.rowAxis);
    const Range columns = along(m_spec.columnAxis);
    const Bytes values =
        inAxisOrder(tile.block, {m_stackAxis, m_spec.channelAxis, m_spec.rowAxis, m_spec.columnAxis});
    const int64_t rowBytes = columns.count * dtypeSize(tile.block.dtype);
    CellRun run{.column = m_part.column + columns.start, .count = columns.count, .values = values.data()};
    run.tileRows = {m_part.row + rows.start, 1, rows.count};
    for (int64_t layer = 0; layer < planes.count * channels.count; ++layer) {
        run.layer = layerOf(planes.at(layer / channels.count), channels.at(layer % channels.count));
        for (int64_t row = 0; row < rows.count; ++row, run.values += rowBytes) {
            run.row = run.tileRows.at(row);
            if (!visit(run))
                return;
        }
    }
}

void Binning::forEachFilled(const FillTile& tile, const VisitCells& visit) const {
    const auto along = [&](int axis) { return rangeAlong(axis, tile.origin, tile.shape); };
    const Range planes = along(m_stackAxis);
    const Range channels = along(m_spec.channelAxis);
    const CellRect all{m_part.row + along(m_spec.rowAxis).start,
                       m_part.column + along(m_spec.columnAxis).start, along(m_spec.rowAxis).count,
                       along(m_spec.columnAxis).count};
    const auto inBin = [](int64_t from, int64_t end, int64_t bin) {
        return std::min(end - from, bin - from % bin);
    };
    double value = 0;
    toDoubles(tile.block.dtype, tile.block.data.data(), {&value, 1}, m_spec.part);
    for (int64_t i = 0; i < planes.count * channels.count; ++i) {
        const int64_t layer = layerOf(planes.at(i / channels.count), channels.at(i % channels.count));
        for (CellRect cells = all; cells.row < all.row + all.rows; cells.row += cells.rows) {
            cells.rows = inBin(cells.row, all.row + all.rows, m_plane.rowBin);
            for (cells.column = all.column; cells.column < all.column + all.columns;
                 cells.column += cells.columns) {
                cells.columns = inBin(cells.column, all.column + all.columns, m_plane.columnBin);
                visit(binAt(layer, cells.row, cells.column), cells, value);
            }
        }
    }
}

void Binning::forEachEntry(const Array& array, Job& job, const VisitCells& visit) const {
    const Shape shape = shapeOf(box());
    const Shape strides = rowMajorStrides(shape);
    std::vector<int64_t> stored(m_plane.values.size());
    forEachSparsePart(array, box(), job, [&](const SparsePart& part) {
        std::vector<double> values(part.positions.size());
        toDoubles(array.dtype, part.values.data.data(), values, m_spec.part);
        for (size_t i = 0; i < values.size(); ++i) {
            const auto along = [&](int axis) {
                return axis == noAxis ? 0 : part.positions[i] / strides[axis] % shape[axis];
            };
            const CellRect cell{m_part.row + along(m_spec.rowAxis), m_part.column + along(m_spec.columnAxis),
                                1, 1};
            const int64_t bin =
                binAt(layerOf(along(m_stackAxis), along(m_spec.channelAxis)), cell.row, cell.column);
            ++stored[bin];
            visit(bin, cell, values[i]);
        }
    });
    for (int64_t bin = 0; bin < std::ssize(stored); ++bin) {
        if (stored[bin] == 0 || stored[bin] < cellsOf(bin).rows * cellsOf(bin).columns)
            visit(bin, {}, 0);
    }
}

} // namespace tg
