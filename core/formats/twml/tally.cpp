#include "core/formats/twml/tally.h"

#include "core/formats/twml/decoders/decoder.h"
#include "core/formats/twml/items.h"

#include <algorithm>
#include <unordered_map>

namespace tg::twml {
namespace {

/// Records mostly list their features in one order, so the feature that followed last time is
/// tried before the table.
class FeatureFinder {
public:
    FeatureTally& find(const Value& value, int64_t record) {
        Link*& follower = m_last->follower;
        if (!follower || follower->tally.key != value.key) [[unlikely]]
            follower = &lookUp(value, record);
        m_last = follower;
        return m_last->tally;
    }

    std::vector<FeatureTally> finish() {
        std::vector<FeatureTally> features;
        for (Link* link : m_inOrder)
            features.push_back(std::move(link->tally));
        return features;
    }

private:
    struct Link {
        Link* follower = nullptr;
        FeatureTally tally;
    };

    Link& lookUp(const Value& value, int64_t record) {
        const auto [found, isNew] = m_links.try_emplace(value.key);
        if (isNew) {
            found->second.tally = {.key = value.key,
                                   .name = value.name ? std::optional(*value.name) : std::nullopt,
                                   .firstRecord = record,
                                   .kind = value.kind};
            m_inOrder.push_back(&found->second);
        }
        return found->second;
    }

    std::unordered_map<FeatureKey, Link, FeatureKeyHash> m_links;
    std::vector<Link*> m_inOrder;
    Link m_start;
    Link* m_last = &m_start;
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

template <typename T> [[gnu::always_inline]] inline void FeatureTally::include(T number) {
    if constexpr (std::is_integral_v<T>) {
        lowestInteger = std::min<int64_t>(lowestInteger, number);
        highestInteger = std::max<int64_t>(highestInteger, number);
    } else if (!(number >= lowestReal && number <= highestReal)) [[unlikely]] {
        if (std::isfinite(number)) {
            lowestReal = std::min<double>(lowestReal, number);
            highestReal = std::max<double>(highestReal, number);
        } else {
            ++notFinite;
        }
    }
}

[[gnu::flatten]] void FeatureTally::add(const Value& value, std::span<const int64_t> shape) {
    includeForm(value.kind, value.items.dtype, shape);
    ++records;
    items += value.items.count;
    pictures += beginsWithPicture(value.items);
    forEachNumber(value.items, [&](auto number) { include(number); });
}

[[gnu::always_inline]] inline bool FeatureTally::addIfPlain(const Value& value) {
    if (value.kind != kind || !isPlain(kind) || records == 0 || value.fault)
        return false;
    ++records;
    ++items;
    if (kind == Kind::Continuous)
        include(qFromBigEndian<double>(value.items.data));
    else if (kind == Kind::Discrete)
        include(qFromBigEndian<int64_t>(value.items.data));
    return true;
}

void FeatureTally::merge(const FeatureTally& later) {
    faults += later.faults;
    if (later.records == 0)
        return;
    includeForm(later.kind, later.dtype, later.shortest);
    records += later.records;
    includeForm(later.kind, later.dtype, later.longest);
    items += later.items;
    pictures += later.pictures;
    kindVaries |= later.kindVaries;
    dtypeVaries |= later.dtypeVaries;
    rankVaries |= later.rankVaries;
    lowestReal = std::min(lowestReal, later.lowestReal);
    highestReal = std::max(highestReal, later.highestReal);
    lowestInteger = std::min(lowestInteger, later.lowestInteger);
    highestInteger = std::max(highestInteger, later.highestInteger);
    notFinite += later.notFinite;
}

bool FeatureTally::holdsPictures() const {
    return pictures > 0 && 2 * pictures >= records && !kindVaries && !dtypeVaries && !rankVaries &&
           shortest == longest && (longest.empty() || longest == Shape{1});
}

void RunTally::note(Fault fault) {
    if (faults.size() < mostFaultsKept)
        faults.push_back(std::move(fault));
    else
        ++(fault.cause.kind() == ErrorKind::Unsupported ? refusalsNotKept : damageNotKept);
}

RunTally tallyRun(const Run& run, Container container, Job& job) {
    RunTally tally;
    FeatureFinder finder;
    Decoder(container).forEachRecord(run, job, [&](const Record& record, int64_t offset) {
        const int64_t number = tally.records++;
        if (record.fault) {
            ++(record.fault->kind() == ErrorKind::Unsupported ? tally.unsupportedRecords : tally.lostRecords);
            return tally.note({number, offset, std::nullopt, *record.fault});
        }
        if (record.omission) {
            ++tally.unsupportedRecords;
            tally.note({number, offset, std::nullopt, *record.omission});
        }
        if (std::ranges::find(tally.types, record.type) == tally.types.end())
            tally.types.push_back(record.type);
        tally.arrays += std::ssize(record.values);
        for (const Value& value : record.values) {
            FeatureTally& feature = finder.find(value, number);
            if (feature.addIfPlain(value))
                continue;
            if (!value.fault) {
                feature.add(value, record.shapeOf(value));
            } else {
                ++feature.faults;
                tally.note({number, offset, value.key, *value.fault});
            }
        }
    });
    tally.features = finder.finish();
    return tally;
}

} // namespace tg::twml
