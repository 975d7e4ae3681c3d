#include "core/formats/twml/tally.h"

#include "core/formats/twml/decoder.h"
#include "core/formats/twml/items.h"

#include <unordered_map>

namespace tg::twml {
namespace {

/// Records mostly list their features in one order, so the feature that followed last time is
/// tried before the table.
class FeatureFinder {
public:
    explicit FeatureFinder(std::vector<FeatureTally>& features) : m_features(features) {}

    FeatureTally& find(const Value& value, int64_t record) {
        size_t place = m_followers[m_last];
        if (place >= m_features.size() || m_features[place].key != value.key) {
            const auto [found, isNew] = m_places.try_emplace(value.key, m_features.size());
            place = m_followers[m_last] = found->second;
            if (isNew) {
                m_features.push_back({.key = value.key,
                                      .name = value.name ? std::optional(*value.name) : std::nullopt,
                                      .firstRecord = record,
                                      .kind = value.kind});
                m_followers.resize(m_features.size());
            }
        }
        m_last = place;
        return m_features[place];
    }

private:
    std::vector<FeatureTally>& m_features;
    std::unordered_map<FeatureKey, size_t, FeatureKeyHash> m_places;
    std::vector<size_t> m_followers{0};
    size_t m_last = 0;
};

} // namespace

inline void FeatureTally::includeForm(Kind otherKind, DType otherDtype, std::span<const int64_t> shape) {
    if (records == 0) {
        kind = otherKind;
        dtype = otherDtype;
        shortest = longest = Shape(shape.begin(), shape.end());
    }
    kindVaries |= kind != otherKind;
    dtypeVaries |= dtype != otherDtype;
    rankVaries |= shape.size() != shortest.size();
    for (size_t axis = 0; axis < shape.size() && !rankVaries; ++axis) {
        shortest[axis] = std::min(shortest[axis], shape[axis]);
        longest[axis] = std::max(longest[axis], shape[axis]);
    }
}

void FeatureTally::add(const Value& value, std::span<const int64_t> shape) {
    includeForm(value.kind, value.items.dtype, shape);
    ++records;
    items += value.items.count;
    // Locals stay in registers; members might alias the bytes that are read.
    double low = lowestReal;
    double high = highestReal;
    forEachNumber(value.items, [&]<typename T>(T number) {
        if constexpr (std::is_integral_v<T>) {
            lowestInteger = std::min<int64_t>(lowestInteger, number);
            highestInteger = std::max<int64_t>(highestInteger, number);
        } else if (!(number >= low && number <= high)) [[unlikely]] {
            if (std::isfinite(number)) {
                low = std::min<double>(low, number);
                high = std::max<double>(high, number);
            } else {
                ++notFinite;
            }
        }
    });
    lowestReal = low;
    highestReal = high;
}

void FeatureTally::merge(const FeatureTally& later) {
    faults += later.faults;
    if (later.records == 0)
        return;
    includeForm(later.kind, later.dtype, later.shortest);
    records += later.records;
    includeForm(later.kind, later.dtype, later.longest);
    items += later.items;
    kindVaries |= later.kindVaries;
    dtypeVaries |= later.dtypeVaries;
    rankVaries |= later.rankVaries;
    lowestReal = std::min(lowestReal, later.lowestReal);
    highestReal = std::max(highestReal, later.highestReal);
    lowestInteger = std::min(lowestInteger, later.lowestInteger);
    highestInteger = std::max(highestInteger, later.highestInteger);
    notFinite += later.notFinite;
}

void RunTally::note(Fault fault) {
    if (faults.size() < mostFaultsKept)
        faults.push_back(std::move(fault));
    else
        ++(fault.cause.kind() == ErrorKind::Unsupported ? refusalsNotKept : damageNotKept);
}

RunTally tallyRun(const Run& run, Container container, Job& job) {
    RunTally tally;
    FeatureFinder finder(tally.features);
    Decoder(container).forEachRecord(run, job, [&](const Record& record, int64_t offset) {
        const int64_t number = tally.records++;
        if (record.fault) {
            tally.lostRecords += record.fault->kind() != ErrorKind::Unsupported ? 1 : 0;
            return tally.note({number, offset, std::nullopt, *record.fault});
        }
        if (record.omission)
            tally.note({number, offset, std::nullopt, *record.omission});
        if (std::ranges::find(tally.types, record.type) == tally.types.end())
            tally.types.push_back(record.type);
        tally.arrays += std::ssize(record.values);
        for (const Value& value : record.values) {
            FeatureTally& feature = finder.find(value, number);
            if (!value.fault) {
                feature.add(value, record.shapeOf(value));
            } else {
                ++feature.faults;
                tally.note({number, offset, value.key, *value.fault});
            }
        }
    });
    return tally;
}

} // namespace tg::twml
