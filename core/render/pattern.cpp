#include "core/render/pattern.h"

#include "core/render/pooling/binning.h"
#include "core/render/pooling/outliers.h"
#include "core/work/job.h"

namespace tg {

Plane sparseDensity(const Array& array, int rowAxis, int columnAxis, const CellRect& cells, Resolution most,
                    Job& job) {
    const PlaneSpec spec{wholeBox(array.shape), rowAxis, columnAxis};
    Plane plane = blankPlane(spec, cells, most);
    const Binning binning(spec, noAxis, plane, {0, 0, cells.rows, cells.columns});
    const auto count = [&](const SparseEntries& entries) {
        job.checkCancelled();
        const int64_t* index = entries.indices.values<int64_t>().data();
        for (int64_t left = entries.values.count(); left > 0; --left, index += array.shape.size()) {
            const int64_t row = rowAxis == noAxis ? 0 : index[rowAxis];
            const int64_t column = columnAxis == noAxis ? 0 : index[columnAxis];
            if (cells.contains(row, column))
                ++plane.values[binning.binAt(0, row - cells.row, column - cells.column)];
        }
    };
    within(array.place(), [&] { array.sparse()->forEachPart(binning.box(), job, count); });

    double depth = 1;
    for (int axis = 0; axis < std::ssize(array.shape); ++axis)
        depth *= axis == rowAxis || axis == columnAxis ? 1 : static_cast<double>(array.shape[axis]);
    for (int64_t bin = 0; bin < std::ssize(plane.values); ++bin) {
        if (plane.values[bin] == 0)
            continue;
        const CellRect own = binning.cellsOf(bin);
        plane.values[bin] *= 100 / (static_cast<double>(own.rows) * static_cast<double>(own.columns) * depth);
    }
    plane.range.include(plane.values);
    return plane;
}

ColourScale densityScale(const Plane& density) {
    const int64_t bins = std::ssize(density.values);
    // How far up the scale the emptiest lies.
    const double faintest = areFew(bins - std::ranges::count(density.values, 0.0), bins) ? 0.4 : 0.1;
    const double low = 100 * std::pow(density.range.lowestPositive / 100, 1 / (1 - faintest));
    return {ColourMap::Magma, true, std::min(low, 0.1), 100};
}

std::vector<CellRect> loneBins(const Plane& density) {
    constexpr int64_t reach = 4;
    const int64_t width = density.width();
    const int64_t height = density.height();
    const auto isLone = [&](int64_t row, int64_t column) {
        for (int64_t y = std::max<int64_t>(0, row - reach); y < std::min(height, row + reach + 1); ++y) {
            for (int64_t x = std::max<int64_t>(0, column - reach); x < std::min(width, column + reach + 1);
                 ++x) {
                if ((density.values[y * width + x] > 0) != (y == row && x == column))
                    return false;
            }
        }
        return true;
    };
    std::vector<CellRect> lone;
    for (int64_t bin = 0; bin < std::ssize(density.values); ++bin) {
        if (density.values[bin] > 0 && isLone(bin / width, bin % width))
            lone.push_back({bin / width, bin % width, 1, 1});
    }
    return lone.size() > 100 ? std::vector<CellRect>() : lone;
}

} // namespace tg
