#include "core/engine/cost/read_cost.h"

#include "core/engine/chunked_reader.h"
#include "core/engine/region.h"
#include "core/io/bytes/byte_source.h"

#include <algorithm>

namespace tg {
namespace {

// Costs are doubles until the end, as the products of hostile lengths overflow an integer.

/// A request is rounded out to whole blocks at both ends.
constexpr double requestOverhead = 16 * KiB;

double countIn(const Box& box) {
    double count = 1;
    for (const Range& range : box)
        count *= static_cast<double>(range.count);
    return count;
}

/// It follows the slicer, which reads ranges that lie close as one.
double stridedCost(const Strided& layout, const Box& box) {
    const ReadHints hints = layout.source->hints();
    double gap = hints.sequential ? INFINITY : static_cast<double>(hints.mergeGap);
    double overhead = hints.remote ? requestOverhead : 0;
    if (hints.segmented)
        gap = overhead = static_cast<double>(layout.source->segmentEnd(layout.offset) - layout.offset);
    std::vector<std::pair<double, double>> loops;
    for (size_t axis = 0; axis < box.size(); ++axis)
        loops.emplace_back(
            std::abs(static_cast<double>(layout.strides[axis]) * static_cast<double>(box[axis].step)),
            box[axis].count);
    std::ranges::sort(loops);
    auto extent = static_cast<double>(layout.itemSize);
    double run = extent;
    double runs = 1;
    for (const auto& [stride, count] : loops) {
        extent += (count - 1) * stride;
        if (runs == 1 && stride - run <= gap)
            run = extent;
        else
            runs *= count;
    }
    return runs == 1 ? run : std::min(extent, runs * (run + overhead));
}

struct Touched {
    double parts = 0;
    double length = 0; ///< Of those parts together.
};

/// It takes constant time, as an axis may have millions of chunks.
Touched touchedBy(const Range& range, const AxisCuts& cuts) {
    const auto [low, high] = std::minmax({cuts.partOf(range.start), cuts.partOf(range.at(range.count - 1))});
    const auto parts = static_cast<double>(std::min(high - low + 1, range.count));
    return {parts, std::min(static_cast<double>(cuts.end(high) - cuts.begin(low)),
                            parts * static_cast<double>(cuts.longest()))};
}

double costOfLevels(const Array& array, const Box& box, std::span<const ArrayPtr> nested) {
    if (countIn(box) == 0 || array.problem() || array.table())
        return 0;
    if (const auto* strided = std::get_if<Strided>(&array.layout))
        return stridedCost(*strided, box);
    const auto size = static_cast<double>(bytesPerValue(array));
    if (const Sparse* sparse = array.sparse())
        return static_cast<double>(sparse->storedCount) * (size + 8 * static_cast<double>(box.size()));
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    if (!chunked)
        return array.storage.storedBytes ? static_cast<double>(*array.storage.storedBytes)
                                         : countIn(box) * size;
    double values = 1;
    Box inside = box;
    for (size_t axis = 0; axis < box.size(); ++axis) {
        const Touched touched = touchedBy(box[axis], chunked->grid[axis]);
        values *= touched.length;
        if (nested.empty())
            continue;
        const int64_t step = std::abs(box[axis].step);
        const int64_t each = divideUp(box[axis].count, static_cast<int64_t>(touched.parts));
        inside[axis] = {0, step, std::min(each, divideUp(nested.front()->shape[axis], step))};
    }
    if (nested.empty())
        return values * size;
    return std::min(values * size, costOfLevels(*nested.front(), inside, nested.subspan(1)) * countIn(box) /
                                       countIn(inside));
}

int64_t boundedCost(const Array& array, const Box& box, std::span<const ArrayPtr> nested) {
    // A quarter of the range, so that callers can add a few.
    const auto cost = static_cast<int64_t>(std::min(costOfLevels(array, box, nested), 0x1p61));
    return array.storage.storedBytes > 0 ? std::min(cost, array.storage.storedBytes.value_or(cost)) : cost;
}

} // namespace

bool isOverNetwork(const Location& location) {
    const std::string& scheme = location.scheme();
    return !scheme.empty() && scheme != "file" && scheme != "vineyard";
}

bool runsOverRecords(const Array& array) {
    return !array.axes.empty() && array.axes[0].isOfRecords;
}

bool isRemoteIn(const Array& array, bool isSourceOverNetwork) {
    return isRemote(array) ||
           (isSourceOverNetwork && (array.sparse() || array.items() || runsOverRecords(array)));
}

int64_t readCost(const Array& array) {
    return readCost(array, wholeBox(array.shape));
}

int64_t readCost(const Array& array, const Box& box) {
    return boundedCost(array, box, {});
}

CostEstimator::CostEstimator(const ArrayPtr& array, const Box& box, Job& job) : m_levels{array} {
    Box wanted = box;
    while (const auto* chunked =
               countIn(box) > 0 ? std::get_if<Chunked>(&m_levels.back()->layout) : nullptr) {
        Box first;
        bool isOneChunk = m_levels.size() == 1;
        for (size_t axis = 0; axis < wanted.size(); ++axis) {
            first.push_back(Range::only(wanted[axis].start));
            isOneChunk = isOneChunk && touchedBy(wanted[axis], chunked->grid[axis]).parts == 1;
        }
        // The read itself will report a chunk that is at fault.
        const Result<Chunk> chunk = attempt([&] { return describeChunk(*chunked, first, job); });
        m_isAbsent = chunk && isOneChunk && std::holds_alternative<AbsentChunk>(*chunk);
        const auto* nested = chunk ? std::get_if<ArrayPtr>(&*chunk) : nullptr;
        if (!nested || (*nested)->shape.size() != box.size() || elementCount((*nested)->shape) == 0)
            break;
        m_levels.push_back(*nested);
        wanted = wholeBox((*nested)->shape);
    }
}

int64_t CostEstimator::costOf(const Box& part) const {
    return m_isAbsent ? 0 : boundedCost(*m_levels.front(), part, std::span(m_levels).subspan(1));
}

} // namespace tg
