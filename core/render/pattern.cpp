#include "core/render/pattern.h"

#include "core/work/job.h"

namespace tg {

Plane sparsePattern(const Array& array, int rowAxis, int columnAxis, Resolution most, Job& job) {
    const PlaneSpec spec{wholeBox(array.shape), rowAxis, columnAxis};
    Plane plane = blankPlane(spec, spec.allCells(), most);
    const int64_t width = plane.width();
    const auto count = [&](const SparseEntries& entries) {
        job.checkCancelled();
        const int64_t* index = entries.indices.values<int64_t>().data();
        for (int64_t left = entries.values.count(); left > 0; --left, index += array.shape.size()) {
            const auto along = [&](int axis) { return axis == noAxis ? 0 : index[axis]; };
            ++plane.values[along(rowAxis) / plane.rowBin * width + along(columnAxis) / plane.columnBin];
        }
    };
    within(array.place(), [&] { array.sparse()->forEachPart(spec.box, job, count); });
    plane.range.include(plane.values);
    return plane;
}

} // namespace tg
