#include "core/analysis/statistics/statistics.h"

#include "core/array/time_text.h"
#include "core/engine/sparse_reader.h"
#include "core/engine/tiles.h"
#include "core/work/job.h"

#include <cmath>
#include <limits>
#include <map>
#include <mutex>

namespace tg {

static_assert(std::numeric_limits<WideFloat>::digits >= 64, "long double must hold any 64-bit integer");

double Statistics::mean() const {
    return static_cast<double>(origin + meanFromOrigin);
}

double Statistics::standardDeviation() const {
    return static_cast<double>(std::sqrt(squaredDeviations / finite));
}

void Statistics::merge(const Statistics& other) {
    count += other.count;
    missing += other.missing;
    nan += other.nan;
    inf += other.inf;
    zeros += other.zeros;
    if (other.finite == 0)
        return;
    if (finite == 0) {
        min = other.min;
        max = other.max;
        origin = other.origin;
    }
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    // Chan's pairwise update.
    const WideFloat distance = (other.origin - origin) + (other.meanFromOrigin - meanFromOrigin);
    const WideFloat share = static_cast<WideFloat>(other.finite) / (finite + other.finite);
    meanFromOrigin += distance * share;
    squaredDeviations += other.squaredDeviations + distance * distance * share * finite;
    finite += other.finite;
}

static Statistics sparseStatistics(const Array& array, const Box& box, Job& job) {
    const int64_t count = elementCount(shapeOf(box));
    job.expect(count);
    Statistics stored;
    forEachSparsePart(array, box, job,
                      [&](const SparsePart& part) { stored.merge(statisticsOf(part.values)); });
    const int64_t fill = count - stored.count;
    const int64_t zeros = array.dtype == DType::String ? 0 : fill;
    // The fill comes first, so that a mean near zero is not the difference of two large numbers.
    Statistics total{.count = fill, .zeros = zeros, .finite = zeros};
    total.merge(stored);
    job.advance(count);
    return total;
}

Statistics computeStatistics(const Array& array, const Box& box, Job& job) {
    if (array.sparse())
        return sparseStatistics(array, box, job);
    // Merged in the order of the tiles, so that the last digit does not depend on timing.
    struct Part {
        Statistics fill;
        Statistics stored;
    };
    Part total;
    std::map<int64_t, Part> early;
    int64_t next = 0;
    std::mutex mutex;
    const auto add = [&](int64_t number, const Part& part) {
        const std::scoped_lock lock(mutex);
        early.emplace(number, part);
        for (; const auto due = early.extract(next); ++next) {
            total.fill.merge(due.mapped().fill);
            total.stored.merge(due.mapped().stored);
        }
    };
    forEachStoredTile(
        array, box, TileOrder::Unplaced, job,
        [&](const Tile& tile) { add(tile.number, {.stored = statisticsOf(tile.block)}); },
        [&](const FillTile& tile) {
            Statistics fill = statisticsOf(tile.block);
            for (int64_t* count : {&fill.count, &fill.nan, &fill.inf, &fill.zeros, &fill.finite})
                *count *= elementCount(tile.shape);
            add(tile.number, {.fill = fill});
        });
    if (array.validity)
        total.stored.missing = computeStatistics(*array.validity, box, job).zeros;
    if (total.fill.count == 0)
        return total.stored;
    total.fill.merge(total.stored); // The fill comes first, as for a sparse array.
    return total.fill;
}

std::string formatExtreme(WideFloat value, DType dtype) {
    // A picture need not have the dtype of its array.
    if (dtype == DType::UInt8 && (value < 0 || value != std::floor(value) || value > UINT32_MAX))
        return formatFloat(static_cast<double>(value));
    switch (dtypeKind(dtype)) {
    case DTypeKind::Signed:
        return std::to_string(static_cast<int64_t>(value));
    case DTypeKind::Time:
        return formatTime({static_cast<int64_t>(value)}, dtype);
    case DTypeKind::Bool:
    case DTypeKind::Unsigned:
        return std::to_string(static_cast<uint64_t>(value));
    default:
        return dtypeSize(dtype) <= 4 ? formatFloat(static_cast<float>(value))
                                     : formatFloat(static_cast<double>(value));
    }
}

} // namespace tg
