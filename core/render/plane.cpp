#include "core/render/plane.h"

#include "core/base/limits.h"
#include "core/engine/missing_values.h"
#include "core/engine/strided_copy.h"
#include "core/render/gaps.h"
#include "core/render/masking.h"
#include "core/render/pooling/bulk_sampler.h"
#include "core/render/pooling/signs.h"
#include "core/render/pooling/stack.h"
#include <numeric>

namespace tg {
namespace {

int64_t strideAlong(const Shape& shape, int axis) {
    int64_t stride = axis == noAxis ? 0 : 1;
    for (size_t inner = axis + 1; inner < shape.size(); ++inner)
        stride *= shape[inner];
    return stride;
}

/// Scattered gaps, as clouds leave in a satellite's picture, must not hide the values between them.
Plane poolAroundGaps(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                     Resolution most, Job& job, const ValueObserver& observe = {}) {
    Plane plane = poolStack(array, spec, stackAxis, cells, most, GapsShow::WhereAllAre, job, observe);
    plane.range.isNanMissing = masksWithNan(array);
    if (!plane.range.isNanMissing || !plane.range.hasNan)
        return plane;
    for (size_t bin = 0; bin < plane.lows.size(); ++bin) {
        if (std::isnan(plane.values[bin]) && plane.lows[bin] <= plane.highs[bin])
            plane.values[bin] = std::midpoint(plane.lows[bin], plane.highs[bin]);
    }
    return plane;
}

bool fitsIn(const CellRect& cells, Resolution most) {
    return cells.rows <= std::max<int64_t>(1, most.height) &&
           cells.columns <= std::max<int64_t>(1, most.width);
}

Plane observed(Plane plane, const ValueObserver& observe) {
    if (observe && plane.exact)
        observe(plane.exact->validity.size() > 0 ? presentValuesOf(*plane.exact) : *plane.exact, 1);
    return plane;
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

int64_t PlaneSpec::positionIn(const Shape& shape, int64_t row, int64_t column, int64_t channel) const {
    return row * strideAlong(shape, rowAxis) + column * strideAlong(shape, columnAxis) +
           channel * strideAlong(shape, channelAxis);
}

bool ValueRange::isOutlier(double value) const {
    const double reach = 1.5 * (bulkHigh - bulkLow);
    return reach > 0 && std::isfinite(value) && (value < bulkLow - reach || value > bulkHigh + reach);
}

void ValueRange::merge(const ValueRange& other) {
    bulkLow = std::min(bulkLow, other.bulkLow);
    bulkHigh = std::max(bulkHigh, other.bulkHigh);
    isSigned = isSigned || other.isSigned;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    lowestPositive = std::min(lowestPositive, other.lowestPositive);
    hasNan = hasNan || other.hasNan;
    hasPlusInf = hasPlusInf || other.hasPlusInf;
    hasMinusInf = hasMinusInf || other.hasMinusInf;
    isNanMissing = isNanMissing || other.isNanMissing;
    hasGaps = hasGaps || other.hasGaps;
}

std::vector<double> Plane::valuesFor(ColourMap map) const {
    if (map == ColourMap::BlueRed)
        return withoutCancelling(*this);
    const bool isMask = map == ColourMap::Labels || tally.areLabels();
    return isMask && !labels.empty() ? labels : values;
}

Bytes inAxisOrder(const Block& block, std::initializer_list<int> axes) {
    const int64_t size = dtypeSize(block.dtype);
    if (block.data.size() == 0)
        return block.data;
    std::vector<CopyAxis> loops;
    int64_t stride = block.count() * size;
    for (const int axis : axes) {
        if (axis != noAxis) {
            stride /= block.shape[axis];
            loops.push_back({block.shape[axis], strideAlong(block.shape, axis) * size, stride});
        }
    }
    if (joinedAxes(loops).size() == 1)
        return block.data;
    Bytes ordered = Bytes::allocate(block.data.size());
    copyStrided(block.data.data(), ordered.writable().data(), loops, size);
    return ordered;
}

Plane blankStack(const PlaneSpec& spec, int stackAxis, const CellRect& cells, Resolution most) {
    const auto binFor = [](int64_t count, int64_t pixels) {
        return std::max<int64_t>(1, divideUp(count, std::max<int64_t>(1, pixels)));
    };
    Plane plane{cells, binFor(cells.rows, most.height), binFor(cells.columns, most.width),
                spec.along(stackAxis).count * spec.along(spec.channelAxis).count};
    plane.values.resize(plane.channels * plane.height() * plane.width());
    if (spec.channelAxis != noAxis)
        plane.tally.ruleOut();
    return plane;
}

Plane sampleStack(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                  Resolution most, Job& job) {
    Plane plane = blankStack(spec, stackAxis, cells, most);
    const Block block = readWithValidity(array, spec.boxOf(cells, plane.rowBin, plane.columnBin), job);
    const auto inOrder = [&](const Block& values) {
        return inAxisOrder(values, {stackAxis, spec.channelAxis, spec.rowAxis, spec.columnAxis});
    };
    if (array.validity) {
        toDoubles(DType::Float64, inOrder(doublesWithGaps(block, spec.part)).data(), plane.values);
        const Block present = presentValuesOf(block);
        plane.tally.include(block.dtype, present.data.data(), present.count());
    } else {
        const Bytes ordered = inOrder(block);
        toDoubles(block.dtype, ordered.data(), plane.values, spec.part);
        plane.tally.include(block.dtype, ordered.data(), block.count());
    }
    plane.range.include(plane.values);
    BulkSampler bulk(spec, block.dtype, block.shape);
    bulk.add(block, Index(block.shape.size()));
    bulk.describe(plane.range);
    plane.range.isNanMissing = masksWithNan(array);
    if (plane.rowBin == 1 && plane.columnBin == 1)
        plane.exact = block;
    return plane;
}

bool deservesPreview(int64_t values) {
    return values > 4 * MiB;
}

Plane completeStack(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                    Resolution most, Job& job, const ValueObserver& observe) {
    return fitsIn(cells, most) ? observed(sampleStack(array, spec, stackAxis, cells, most, job), observe)
                               : poolAroundGaps(array, spec, stackAxis, cells, most, job, observe);
}

Plane completeLines(const Array& array, const PlaneSpec& spec, int stackAxis, const CellRect& cells,
                    Resolution most, Job& job, const ValueObserver& observe) {
    if (fitsIn(cells, most))
        return observed(sampleStack(array, spec, stackAxis, cells, most, job), observe);
    Plane plane = poolStack(array, spec, stackAxis, cells, most, GapsShow::WhereAnyIs, job, observe);
    plane.range.isNanMissing = masksWithNan(array);
    return plane;
}

Plane blankPlane(const PlaneSpec& spec, const CellRect& cells, Resolution most) {
    return blankStack(spec, noAxis, cells, most);
}

Plane samplePlane(const Array& array, const PlaneSpec& spec, const CellRect& cells, Resolution most,
                  Job& job) {
    return sampleStack(array, spec, noAxis, cells, most, job);
}

Plane poolPlane(const Array& array, const PlaneSpec& spec, const CellRect& cells, Resolution most, Job& job) {
    return poolAroundGaps(array, spec, noAxis, cells, most, job);
}

} // namespace tg
