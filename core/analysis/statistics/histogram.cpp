#include "core/analysis/statistics/histogram.h"

#include "core/analysis/derive/stored_values.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace tg {
namespace {

template <typename Number> std::vector<WideFloat> evenEdges(Number low, Number high, int64_t count) {
    const Number step = (high - low) / static_cast<Number>(count);
    std::vector<WideFloat> edges(count + 1, high);
    for (int64_t i = 0; i < count; ++i)
        edges[i] = std::min(high, static_cast<Number>(i) * step + low);
    return edges;
}

} // namespace

Bins Bins::even(WideFloat low, WideFloat high, int64_t count, DType dtype) {
    if (low == high) {
        low -= 0.5L;
        high += 0.5L;
    }
    const bool isFloat = dtypeKind(dtype) == DTypeKind::Float || dtypeKind(dtype) == DTypeKind::Complex;
    const bool fitsDoubles = isFloat || std::max(-low, high) < 0x1p53L;
    if (fitsDoubles && high - low < 1e300L && high - low > 1e-290L) {
        auto edges = evenEdges(static_cast<double>(low), static_cast<double>(high), count);
        if (std::ranges::adjacent_find(edges) == edges.end())
            return {std::move(edges), true};
    }
    return {evenEdges(low, high, count)};
}

Bins Bins::ofWholeNumbers(WideFloat low, WideFloat high, int64_t most, DType dtype) {
    const WideFloat width = std::ceil((high - low + 1) / most);
    const WideFloat count = std::ceil((high - low + 1) / width);
    return even(low - 0.5L, low - 0.5L + count * width, static_cast<int64_t>(count), dtype);
}

Bins Bins::logarithmic(double low, double high, int64_t count) {
    Bins bins{evenEdges<WideFloat>(std::log(low), std::log(high), count)};
    for (WideFloat& edge : bins.edges)
        edge = std::clamp<WideFloat>(std::exp(edge), low, high);
    bins.edges.front() = low;
    bins.edges.back() = high;
    return bins;
}

size_t Bins::slotOf(WideFloat value) const {
    return value == edges.back() ? edges.size() - 1 : std::ranges::upper_bound(edges, value) - edges.begin();
}

Histogram computeHistogram(const Array& array, const Box& box, const Bins& bins, Job& job) {
    std::vector<int64_t> total(bins.edges.size() + 1);
    std::mutex mutex;
    forEachStoredBlock(array, box, job, [&](const Block& block, int64_t times) {
        std::vector<int64_t> slots(total.size());
        countInSlots(block, bins, slots);
        const std::scoped_lock lock(mutex);
        std::ranges::transform(total, slots, total.begin(),
                               [&](int64_t sum, int64_t more) { return sum + more * times; });
    });
    return {bins, {total.begin() + 1, total.end() - 1}, total.front(), total.back()};
}

} // namespace tg
