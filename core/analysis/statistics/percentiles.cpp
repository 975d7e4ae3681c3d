#include "core/analysis/statistics/histogram.h"

#include "core/analysis/derive/stored_values.h"
#include "core/array/convert.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <mutex>

namespace tg {
namespace {

constexpr uint64_t signBit = uint64_t{1} << 63;

/// Keys rise as their doubles do, and spread evenly over the orders of magnitude. Those of Inf and NaN
/// lie outside all others.
uint64_t keyOf(double value) {
    const auto bits = std::bit_cast<uint64_t>(value + 0.0); // So that -0 is 0.
    return (bits & signBit) != 0 ? ~bits : bits | signBit;
}

double valueOf(uint64_t key) {
    return std::bit_cast<double>((key & signBit) != 0 ? key ^ signBit : ~key);
}

struct Bucket {
    int64_t count = 0;
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;

    void merge(const Bucket& other) {
        *this = {count + other.count, std::min(low, other.low), std::max(high, other.high)};
    }
};

/// Closes in on the value of one rank: each pass sorts the candidates into buckets, and keeps one.
class Selection {
public:
    Selection(double low, double high, int64_t rank) : Selection(Bucket{0, keyOf(low), keyOf(high)}, rank) {}

    bool isDone() const { return m_candidates.low >= m_candidates.high; }
    /// Once it is done; until then, the lowest candidate.
    double value() const { return valueOf(m_candidates.low); }
    bool hasValue() const { return m_candidates.count > 0; }

    void add(std::span<const double> values, int64_t times) {
        const uint64_t low = m_candidates.low;
        const uint64_t span = m_candidates.high - low;
        const int shift = std::max(0, static_cast<int>(std::bit_width(span)) - bucketBits);
        for (const double value : values) {
            if (const uint64_t key = keyOf(value); key - low <= span)
                m_buckets[(key - low) >> shift].merge({times, key, key});
        }
    }

    void merge(const Selection& other) {
        for (size_t i = 0; i < m_buckets.size(); ++i)
            m_buckets[i].merge(other.m_buckets[i]);
    }

    /// The selection for the next pass.
    Selection narrowed() const {
        int64_t rank = m_rank;
        for (const Bucket& bucket : m_buckets) {
            if (rank < bucket.count)
                return {bucket, rank};
            rank -= bucket.count;
        }
        return {Bucket{}, 0};
    }

private:
    static constexpr int bucketBits = 12;

    Selection(const Bucket& candidates, int64_t rank)
        : m_candidates(candidates), m_rank(rank), m_buckets(1 << bucketBits) {}

    Bucket m_candidates;
    int64_t m_rank; ///< Among the candidates.
    std::vector<Bucket> m_buckets;
};

void narrow(std::vector<Selection>& selections, const Array& array, const Box& box, Job& job) {
    std::vector<Selection> totals = selections;
    std::mutex mutex;
    forEachStoredBlock(array, box, job, [&](const Block& block, int64_t times) {
        std::vector<Selection> parts = selections;
        std::array<double, 1024> run;
        for (int64_t done = 0, count = block.count(); done < count; done += std::ssize(run)) {
            const auto values = std::span(run).first(std::min(std::ssize(run), count - done));
            toDoubles(block.dtype, block.data.data() + done * dtypeSize(block.dtype), values);
            for (Selection& part : parts)
                part.add(values, times);
        }
        const std::scoped_lock lock(mutex);
        for (size_t i = 0; i < parts.size(); ++i)
            totals[i].merge(parts[i]);
    });
    std::ranges::transform(totals, selections.begin(), &Selection::narrowed);
}

} // namespace

std::pair<double, double> clippedRange(const Array& array, const Box& box, const Statistics& statistics,
                                       double percent, Job& job) {
    const auto low = static_cast<double>(statistics.min);
    const auto high = static_cast<double>(statistics.max);
    const int64_t last = statistics.finite - 1;
    // Rounded inwards, so that a lone outlier is cut even from a few values.
    const auto cut =
        std::min(last / 2, static_cast<int64_t>(std::ceil(static_cast<double>(last) * (percent / 100))));
    if (cut == 0)
        return {low, high};
    std::vector<Selection> ends{{low, high, cut}, {low, high, last - cut}};
    while (!std::ranges::all_of(ends, &Selection::isDone)) {
        narrow(ends, array, box, job);
        if (!std::ranges::all_of(ends, &Selection::hasValue))
            fail(ErrorKind::Changed, "{} changed while it was read", array.place());
    }
    return {ends[0].value(), ends[1].value()};
}

std::optional<double> lowestPositive(const Array& array, const Box& box, Job& job) {
    std::vector<Selection> lowest{{DBL_TRUE_MIN, DBL_MAX, 0}};
    narrow(lowest, array, box, job);
    return lowest[0].hasValue() ? std::optional(lowest[0].value()) : std::nullopt;
}

} // namespace tg
