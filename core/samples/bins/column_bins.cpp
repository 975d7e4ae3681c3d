#include "core/samples/bins/column_bins.h"

#include "core/engine/missing_values.h"
#include "core/samples/bins/bar_conditions.h"
#include "core/samples/bins/column_keys.h"
#include "core/samples/bins/round_edges.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <cmath>
#include <numeric>

namespace tg {
namespace {

constexpr size_t mostValueBars = 12;

struct ValueTally {
    int64_t key = 0;
    int64_t count = 0;
    int64_t firstSample = 0;
};

class Binning {
public:
    Binning(const Array& column, Job& job)
        : m_column(column), m_kind(dtypeKind(column.dtype)), m_job(job), m_read(readKeys(column, job)) {}

    ColumnBins run(bool areClasses) {
        m_bins.barOf.resize(m_read.keys.size());
        const bool hasNames = areClasses || m_kind == DTypeKind::String ||
                              (m_column.categories && m_kind <= DTypeKind::Unsigned);
        const std::optional<std::vector<ValueTally>> few = fewValues();
        if (few && (m_kind != DTypeKind::Time || few->empty()))
            binValues(*few, std::ssize(*few));
        else if (hasNames)
            binCommonest();
        else
            binRange();
        binMissing();
        for (const uint8_t bar : m_bins.barOf)
            ++m_bins.bars[bar].count;
        return std::move(m_bins);
    }

private:
    using Bar = ColumnBins::Bar;

    template <typename Visit> void forEachPresent(const Visit& visit) const {
        for (size_t sample = 0; sample < m_read.keys.size(); ++sample) {
            if (sample % 65'536 == 0)
                m_job.checkCancelled();
            if (m_read.isMissing[sample] == 0)
                visit(static_cast<int64_t>(sample), m_read.keys[sample]);
        }
    }

    /// In the order of their keys. Nothing if there are too many for a bar each.
    std::optional<std::vector<ValueTally>> fewValues() const {
        if (m_kind == DTypeKind::Bool)
            return std::vector{ValueTally{0}, ValueTally{1}};
        std::vector<ValueTally> values;
        forEachPresent([&](int64_t sample, int64_t key) {
            if (values.size() <= mostValueBars && std::ranges::count(values, key, &ValueTally::key) == 0)
                values.push_back({key, 0, sample});
        });
        std::ranges::sort(values, {}, &ValueTally::key);
        return values.size() <= mostValueBars ? std::optional(values) : std::nullopt;
    }

    bool isNameable(const ValueTally& value) const {
        return m_kind != DTypeKind::String || !ColumnKeys::isOfLongText(value.key);
    }

    void binCommonest() {
        std::vector<std::pair<int64_t, int64_t>> sorted;
        sorted.reserve(m_read.keys.size());
        forEachPresent([&](int64_t sample, int64_t key) { sorted.emplace_back(key, sample); });
        std::ranges::sort(sorted);
        std::vector<ValueTally> commonest;
        int64_t distinct = 0;
        for (auto first = sorted.begin(), end = first; first != sorted.end(); first = end, ++distinct) {
            end = std::find_if(first, sorted.end(),
                               [&](const auto& each) { return each.first != first->first; });
            const ValueTally value{first->first, end - first, first->second};
            if (value.count == 1 || !isNameable(value))
                continue;
            const auto isRarer = [&](const ValueTally& other) {
                return std::pair(other.count, value.firstSample) < std::pair(value.count, other.firstSample);
            };
            commonest.insert(std::ranges::find_if(commonest, isRarer), value);
            commonest.resize(std::min(commonest.size(), mostValueBars - 1));
        }
        binValues(commonest, distinct);
    }

    std::string stringOf(const ValueTally& value) const {
        if (const auto known = m_read.texts.find(value.key); known != m_read.texts.end())
            return known->second;
        const Box box = sampleBox(m_column.shape, value.firstSample, 1);
        return std::string(readWithValidity(m_column, box, m_job).stringAt(0));
    }

    Bar barFor(const ValueTally& value) const {
        if (m_kind == DTypeKind::String) {
            const std::string text = stringOf(value);
            return {.name = text.empty() ? "\"\"" : printable(text), .value = textConstant(text)};
        }
        const std::string number = textOfKey(m_column, value.key);
        const int64_t code = m_column.dtype == DType::UInt64 ? value.key ^ INT64_MIN : value.key;
        const Categories* names = m_column.categories.get();
        if (!names || !names->contains(code) || number != std::to_string(code))
            return {.name = number, .value = number};
        const std::string& name = names->at(code);
        const bool isUnique = std::ranges::count(*names, name, &Categories::value_type::second) == 1;
        return {.name = printable(name), .value = number, .className = isUnique ? textConstant(name) : ""};
    }

    /// `values` are some of so many distinct ones.
    void binValues(const std::vector<ValueTally>& values, int64_t distinct) {
        std::vector<std::pair<Bar, int64_t>> keyed;
        for (const ValueTally& value : values) {
            if (isNameable(value))
                keyed.emplace_back(barFor(value), value.key);
        }
        if (m_kind == DTypeKind::String && std::ssize(values) == distinct)
            std::ranges::sort(keyed, {}, [](const auto& each) { return each.first.value; });
        std::vector<int64_t> keys;
        for (const auto& [bar, key] : keyed) {
            m_bins.bars.push_back(bar);
            keys.push_back(key);
        }
        if (const int64_t others = distinct - std::ssize(keys); others > 0)
            m_bins.bars.push_back(
                {Bar::Kind::Others, keys.empty() ? formatCount(others, "distinct value")
                                                 : fmt::format("others ({})", formatCount(others, "value"))});
        forEachPresent([&](int64_t sample, int64_t key) {
            m_bins.barOf[sample] = static_cast<uint8_t>(std::ranges::find(keys, key) - keys.begin());
        });
    }

    /// Of the finite values.
    struct Spread {
        int64_t min = INT64_MAX;
        int64_t max = INT64_MIN;
        /// The greatest common divisor of the differences between times.
        uint64_t grain = 0;
        std::vector<int64_t> some;
        bool hasLowInfinity = false;
        bool hasHighInfinity = false;
    };

    Spread spread() const {
        const int64_t infinity = keyOfFloat(INFINITY);
        const int64_t lowInfinity = keyOfFloat(-INFINITY);
        const int64_t stride = std::ssize(m_read.keys) / 8192 | 1;
        Spread all;
        int64_t untilNext = 0;
        forEachPresent([&](int64_t, int64_t key) {
            if (m_kind == DTypeKind::Float && (key == infinity || key == lowInfinity)) {
                (key == infinity ? all.hasHighInfinity : all.hasLowInfinity) = true;
                return;
            }
            all.min = std::min(all.min, key);
            all.max = std::max(all.max, key);
            if (untilNext-- == 0) {
                all.some.push_back(key);
                untilNext = stride - 1;
            }
            if (m_kind != DTypeKind::Time || all.grain == 1)
                return;
            const uint64_t distance = static_cast<uint64_t>(key) - static_cast<uint64_t>(all.min);
            const uint64_t ofFirst = static_cast<uint64_t>(all.some.front()) - static_cast<uint64_t>(all.min);
            for (const uint64_t each : {distance, ofFirst})
                all.grain = all.grain != 0 && each % all.grain == 0 ? all.grain : std::gcd(all.grain, each);
        });
        std::ranges::sort(all.some);
        return all;
    }

    /// Without the few values that lie so far out that they would crowd the rest into a bar or two.
    std::pair<int64_t, int64_t> bulkOf(const Spread& all) const {
        const auto distance = [&](int64_t from, int64_t to) {
            return m_kind == DTypeKind::Float ? floatOfKey(to) / 2 - floatOfKey(from) / 2
                                              : static_cast<double>(WideKey{to} - from);
        };
        const size_t tail = (all.some.size() + 80) / 100;
        const int64_t low = all.some[tail];
        const int64_t high = all.some[all.some.size() - 1 - tail];
        const double reach = 8 * distance(low, high);
        if (reach == 0)
            return {all.min, all.max};
        return {distance(all.min, low) > reach ? low : all.min,
                distance(high, all.max) > reach ? high : all.max};
    }

    void binRange() {
        const Spread all = spread();
        const auto [low, high] = bulkOf(all);
        std::vector<RoundEdge> edges = roundEdges(m_column, low, high, all.grain);
        // As in NumPy, the last bin of floats includes its end.
        const bool endsOnEdge = m_kind == DTypeKind::Float && edges.size() > 1 && edges.back().key == all.max;
        // The bars of outliers are not to scale, so the ends say where those begin.
        if (!edges.empty()) {
            m_bins.lowEnd = (edges.front().key > all.min ? "< " : "") + edges.front().text;
            m_bins.highEnd = (edges.back().key <= all.max && !endsOnEdge ? "≥ " : "") + edges.back().text;
        }
        if (edges.empty() || edges.front().key > all.min)
            edges.insert(edges.begin(), {all.min, textOfKey(m_column, all.min)});
        const bool isClosed = edges.back().key <= all.max;
        if (isClosed && !endsOnEdge)
            edges.push_back({WideKey{all.max} + 1, textOfKey(m_column, all.max)});
        // Only those with values on both sides cut anything.
        edges.erase(
            std::remove_if(edges.begin() + 1, edges.end() - 1,
                           [&](const RoundEdge& each) { return each.key <= all.min || each.key > all.max; }),
            edges.end() - 1);

        m_bins.isRange = true;

        std::vector<int64_t> cuts;
        const auto add = [&](int64_t firstKey, Bar bar) {
            if (m_bins.bars.empty())
                bar.from.clear();
            else
                cuts.push_back(firstKey);
            m_bins.bars.push_back(std::move(bar));
        };
        if (all.hasLowInfinity) {
            add(0, {.name = "-inf", .value = "-inf"});
            m_bins.lowEnd.insert(0, "-inf, ");
        }
        for (size_t place = 0; place + 1 < edges.size(); ++place) {
            const RoundEdge& from = edges[place];
            const RoundEdge& to = edges[place + 1];
            const bool isSingle = m_kind <= DTypeKind::Unsigned && to.key == from.key + 1;
            const char bracket = isClosed && place + 2 == edges.size() ? ']' : ')';
            add(place == 0 ? all.min : static_cast<int64_t>(from.key),
                {.name = isSingle ? from.text : fmt::format("[{}, {}{}", from.text, to.text, bracket),
                 .value = isSingle ? from.text : "",
                 .from = place == 0                  ? "-inf"
                         : m_kind == DTypeKind::Time ? textConstant(from.text)
                                                     : from.text,
                 .isAbove = place == 0});
            if (isSingle && !isClosed)
                m_bins.highEnd = from.text;
        }
        if (all.hasHighInfinity) {
            add(keyOfFloat(INFINITY), {.name = "inf", .value = "inf", .from = "inf"});
            m_bins.highEnd += ", inf";
        }
        forEachPresent([&](int64_t sample, int64_t key) {
            m_bins.barOf[sample] = static_cast<uint8_t>(std::ranges::upper_bound(cuts, key) - cuts.begin());
        });
    }

    void binMissing() {
        if (!m_read.hasNulls && !m_read.hasNans)
            return;
        for (size_t sample = 0; sample < m_read.keys.size(); ++sample) {
            if (m_read.isMissing[sample] != 0)
                m_bins.barOf[sample] = static_cast<uint8_t>(m_bins.bars.size());
        }
        const std::string nan = m_kind == DTypeKind::Time ? "NaT" : "NaN";
        m_bins.bars.push_back({Bar::Kind::Missing, !m_read.hasNulls ? nan
                                                   : m_read.hasNans ? "missing or " + nan
                                                                    : "missing"});
    }

    const Array& m_column;
    DTypeKind m_kind;
    Job& m_job;
    ColumnKeys m_read;
    ColumnBins m_bins;
};

} // namespace

std::vector<int64_t> ColumnBins::countsAmong(const std::vector<bool>& marks) const {
    std::vector<int64_t> counts(bars.size());
    auto mark = marks.begin();
    for (const uint8_t bar : std::span(barOf).first(std::min(barOf.size(), marks.size())))
        counts[bar] += *mark++ ? 1 : 0;
    return counts;
}

ColumnBins binColumn(const Array& column, Job& job, bool areClasses) {
    return Binning(column, job).run(areClasses);
}

} // namespace tg
