#include "core/analysis/classes/class_counts.h"

#include "core/analysis/summary/value_summary.h"
#include "core/array/convert.h"
#include "core/engine/tiles.h"
#include "core/work/job.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace tg {
namespace {

void requireFewClasses(size_t count) {
    if (std::cmp_greater(count, ClassCounts::mostClasses))
        fail(ErrorKind::Unsupported, "there are over {} different values, which are too many to count",
             formatCount(ClassCounts::mostClasses));
}

/// The upper half of uint64 wraps around.
int64_t codeAt(const Block& block, int64_t position) {
    if (block.dtype == DType::Bool)
        return block.data.data()[position] != 0 ? 1 : 0;
    return visitNumeric(block.dtype, [&]<typename T>(T) -> int64_t {
        if constexpr (std::is_integral_v<T>)
            return static_cast<int64_t>(+block.values<T>()[position]);
        return 0;
    });
}

class ClassCounter {
public:
    void add(const Block& block) {
        if (block.dtype == DType::String)
            return gather(block.count(), m_strings, [&](int64_t i) { return block.stringAt(i); });
        gather(block.count(), m_numbers, [&](int64_t i) { return codeAt(block, i); });
    }

    ClassCounts finish(DType dtype, int64_t cells) const {
        ClassCounts result;
        for (const auto& [code, count] : m_numbers) {
            if (dtype == DType::Bool)
                result.classes.push_back({code != 0 ? "True" : "False", std::nullopt, count});
            else if (dtype == DType::UInt64 && code < 0)
                result.classes.push_back({std::to_string(static_cast<uint64_t>(code)), std::nullopt, count});
            else
                result.classes.push_back({std::to_string(code), code, count});
        }
        // The upper half of uint64 was sorted as negative.
        std::ranges::stable_partition(result.classes, [](const auto& each) { return each.code.has_value(); });
        for (const auto& [text, count] : m_strings)
            result.classes.push_back({text, std::nullopt, count});
        for (const ClassCounts::Class& each : result.classes)
            result.present += each.count;
        result.missing = cells - result.present;
        return result;
    }

private:
    template <typename Key, typename KeyAt>
    void gather(int64_t count, std::map<Key, int64_t>& totals, const KeyAt& keyAt) {
        std::unordered_map<decltype(keyAt(0)), int64_t> own;
        for (int64_t i = 0; i < count; ++i) {
            if (++own[keyAt(i)] == 1)
                requireFewClasses(own.size());
        }
        const std::scoped_lock lock(m_mutex);
        for (const auto& [key, times] : own)
            totals[Key(key)] += times;
        requireFewClasses(totals.size());
    }

    std::mutex m_mutex;
    std::map<int64_t, int64_t> m_numbers;
    std::map<std::string, int64_t> m_strings;
};

} // namespace

bool isCountable(const Array& array) {
    const DTypeKind kind = dtypeKind(array.dtype);
    return (kind <= DTypeKind::Unsigned || kind == DTypeKind::String) && !array.items() && !array.table() &&
           !array.sparse();
}

ClassCounts countClasses(const ArrayPtr& array, const Box& box, Job& job) {
    const int64_t cells = elementCount(shapeOf(box));
    const bool areNumbers = array->dtype != DType::String;
    ClassCounter counter;
    if (areNumbers && cells <= ValueSummary::mostValues) {
        if (const SummaryPtr summary = summaryOf(array, box, job); summary->values) {
            counter.add(*summary->values);
            return counter.finish(array->dtype, cells);
        }
    }
    std::optional<Summariser> summariser;
    if (areNumbers && !hasSummary(array, box))
        summariser.emplace(*array, box);
    job.expect(cells);
    forEachTile(*array, box, TileOrder::Unplaced, job, [&](const Tile& tile) {
        counter.add(tile.block);
        if (summariser)
            summariser->add(tile.block, 1);
    });
    if (summariser)
        keepSummary(array, box, summariser->finish());
    return counter.finish(array->dtype, cells);
}

bool lookLikeLabels(const Block& values) {
    constexpr double highestCode = 100;
    constexpr int64_t leastValues = 30;
    if (values.count() < leastValues)
        return false;
    std::vector<double> codes(values.count());
    toDoubles(values.dtype, values.data.data(), codes);
    const auto [low, high] = std::ranges::minmax(codes);
    const auto count = static_cast<double>(codes.size());
    if (low < 0 || low > 1 || high == low || high > highestCode || count < 5 * (high - low + 1))
        return false;
    std::vector<bool> occurs(static_cast<size_t>(high - low) + 1);
    const double mean = std::reduce(codes.begin(), codes.end()) / count;
    double variance = 0;
    double covariance = 0;
    for (size_t i = 0; i < codes.size(); ++i) {
        occurs[static_cast<size_t>(codes[i] - low)] = true;
        variance += (codes[i] - mean) * (codes[i] - mean);
        covariance += i > 0 ? (codes[i] - mean) * (codes[i - 1] - mean) : 0;
    }
    // Neighbours of shuffled values are uncorrelated, to within three standard errors.
    const bool areShuffled = std::abs(covariance / variance) < 0.05 + 3 / std::sqrt(count);
    return 10 * std::ranges::count(occurs, false) <= std::ssize(occurs) &&
           (areShuffled || std::ranges::is_sorted(codes));
}

} // namespace tg
