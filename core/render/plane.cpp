#include "core/render/plane.h"

#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"

namespace tg {
namespace {

int64_t strideAlong(const Shape& shape, int axis) {
    int64_t stride = axis == noAxis ? 0 : 1;
    for (size_t inner = axis + 1; inner < shape.size(); ++inner)
        stride *= shape[inner];
    return stride;
}

} // namespace

Box PlaneSpec::boxOf(const CellRect& cells, int64_t rowStep, int64_t columnStep) const {
    Box result = box;
    if (rowAxis != noAxis)
        result[rowAxis] = box[rowAxis].part(cells.row, divideUp(cells.rows, rowStep), rowStep);
    if (columnAxis != noAxis)
        result[columnAxis] =
            box[columnAxis].part(cells.column, divideUp(cells.columns, columnStep), columnStep);
    return result;
}

int64_t PlaneSpec::positionIn(const Block& block, int64_t row, int64_t column, int64_t channel) const {
    return row * strideAlong(block.shape, rowAxis) + column * strideAlong(block.shape, columnAxis) +
           channel * strideAlong(block.shape, channelAxis);
}

void ValueRange::include(std::span<const double> values) {
    ValueRange local = *this; // A copy that `values` cannot alias stays in registers.
    for (const double value : values) {
        if (std::isfinite(value)) {
            local.low = std::min(local.low, value);
            local.high = std::max(local.high, value);
            local.lowestPositive = std::min(local.lowestPositive, value > 0 ? value : INFINITY);
        } else {
            local.hasNan |= std::isnan(value);
            local.hasPlusInf |= value > 0;
            local.hasMinusInf |= value < 0;
        }
    }
    *this = local;
}

Plane blankPlane(const PlaneSpec& spec, const CellRect& cells, Resolution most) {
    const auto binFor = [](int64_t count, int64_t pixels) {
        return std::max<int64_t>(1, divideUp(count, std::max<int64_t>(1, pixels)));
    };
    Plane plane{cells, binFor(cells.rows, most.height), binFor(cells.columns, most.width),
                spec.along(spec.channelAxis).count};
    plane.values.resize(plane.channels * plane.height() * plane.width());
    return plane;
}

Plane samplePlane(const Array& array, const PlaneSpec& spec, const CellRect& cells, Resolution most,
                  Job& job) {
    Plane plane = blankPlane(spec, cells, most);
    const Block block = readBox(array, spec.boxOf(cells, plane.rowBin, plane.columnBin), job);

    const int64_t size = dtypeSize(block.dtype);
    const auto loop = [&](int axis, int64_t count, int64_t stride) {
        return CopyAxis{count, strideAlong(block.shape, axis) * size, stride * size};
    };
    const std::vector<CopyAxis> loops = joinedAxes(
        {loop(spec.channelAxis, plane.channels, plane.height() * plane.width()),
         loop(spec.rowAxis, plane.height(), plane.width()), loop(spec.columnAxis, plane.width(), 1)});
    Bytes ordered = block.data;
    if (loops.size() > 1 && !plane.values.empty()) {
        ordered = Bytes::allocate(block.data.size());
        copyStrided(block.data.data(), ordered.writable().data(), loops, size);
    }
    toDoubles(block.dtype, ordered.data(), plane.values, spec.part);
    plane.range.include(plane.values);
    if (plane.rowBin == 1 && plane.columnBin == 1)
        plane.exact = block;
    return plane;
}

} // namespace tg
