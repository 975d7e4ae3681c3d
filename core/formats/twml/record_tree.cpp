#include "core/formats/twml/feature_arrays.h"
#include "core/formats/twml/items.h"
#include "core/formats/twml/record_arrays.h"
#include "core/formats/twml/record_source.h"
#include "core/formats/twml/reports.h"
#include "core/source/group_summary.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QString>

#include <algorithm>
#include <numeric>

namespace tg::twml {
namespace {

int64_t endOf(int64_t first, int64_t count) {
    return first + std::min(count, INT64_MAX - first);
}

Entry entryOf(const ArrayPtr& array, const std::string& group) {
    return {array->name,
            array->name.size() > group.size() ? array->name.substr(group.size() + 1) : "(unreadable)", array};
}

bool isCoveredAcross(const Contents& contents, const FeatureTally& feature) {
    return hasArray(contents, feature, Across::Stacked) || hasArray(contents, feature, Across::Joined);
}

/// As Totals::add would, but without making the arrays.
void addRecord(Totals& totals, const Record& record) {
    const bool isPartial = record.fault || record.omission;
    totals =
        sumOf(totals, {.arrays = record.fault ? 1 : 0, .lacksValues = isPartial, .lacksBytes = isPartial});
    for (const Value& value : record.values) {
        if (!value.fault && beginsWithPicture(value.items)) { // Only its header tells its size.
            totals.add(arrayOfValue({}, record, &value, 0, 0));
            continue;
        }
        const auto shape = record.shapeOf(value);
        const bool isKnown = !value.fault || !shape.empty();
        const bool isSized = !value.fault && value.items.dtype != DType::String;
        const int64_t count =
            isKnown ? std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()) : 0;
        totals =
            sumOf(totals, {1, count, isSized ? count * dtypeSize(value.items.dtype) : 0, !isKnown, !isSized});
    }
}

} // namespace

std::vector<ArrayPtr> RecordSource::arraysWhere(int64_t first, int64_t count, const Wanted& isWanted,
                                                Job& job) const {
    reach(endOf(first, count), job);
    const auto known = names();
    std::vector<ArrayPtr> arrays;
    const auto collect = [&](const Record& record, int64_t number, int64_t offset) {
        const auto add = [&](const Value* value) {
            const std::string name =
                RecordName{number, value ? known->labelOf(value->key, value->name) : ""}.text();
            arrays.push_back(shared(name, [&] { return arrayOfValue(name, record, value, number, offset); }));
        };
        if (record.fault)
            add(nullptr);
        for (const Value& value : record.values) {
            if (isWanted(value))
                add(&value);
        }
    };
    forEachRecordIn(*m_index, first, std::min(endOf(first, count), rowCount().rows), job, collect);
    return arrays;
}

std::vector<ArrayPtr> RecordSource::arraysOfRows(int64_t first, int64_t count, Job& job) const {
    return arraysWhere(
        first, count, [](const Value&) { return true; }, job);
}

ArrayPtr RecordSource::across(const IndexedFeature& feature, Across how, Job& job) const {
    const Contents& contents = m_index->complete(job);
    const std::string label = labelOf(feature.tally, *names());
    return shared(groupOf(how) + "/" + label,
                  [&] { return arrayAcross(m_index, contents, feature, how, label); });
}

ArrayPtr RecordSource::column(const IndexedFeature& feature, Job& job) const {
    const Contents& contents = m_index->complete(job);
    const std::string label = labelOf(feature.tally, *names());
    return shared(fmt::format("{}/{}", tableName, label),
                  [&] { return featureColumn(m_index, contents, feature, label); });
}

ArrayPtr RecordSource::table(Job& job) const {
    constexpr size_t mostColumns = 100'000;
    const Contents& contents = m_index->complete(job);
    if (contents.features.empty() || contents.features.size() > mostColumns)
        return nullptr;
    // New names make a new table.
    return shared(fmt::format("{} {}", tableName, revision(job)), [&] {
        std::vector<ArrayPtr> columns;
        Array like{.name = std::string(tableName), .shape = {contents.total.records}};
        for (const IndexedFeature& feature : contents.features) {
            columns.push_back(column(feature, job));
            like.omission = like.omission.empty() ? columns.back()->omission : like.omission;
        }
        if (!like.omission.empty())
            like.header.emplace_back("warning", like.omission);
        return tableOf(std::move(like), columns);
    });
}

Page RecordSource::groups(Job& job) const {
    Page page;
    m_index->peek([&](const Contents& contents) {
        for (const Across how : allAcross) {
            const auto isMember = [&](const IndexedFeature& feature) {
                return hasArray(contents, feature.tally, how);
            };
            if (contents.isComplete && std::ranges::any_of(contents.features, isMember))
                page.entries.push_back({groupOf(how), groupOf(how), nullptr});
        }
    });
    if (const ArrayPtr all = rowCount().isFinal ? table(job) : nullptr)
        page.entries.push_back({all->name, all->name, all});
    // Last, as nobody would scroll past a million records to the other groups.
    page.entries.push_back({std::string(recordsGroup), std::string(recordsGroup), nullptr});
    return page;
}

Page RecordSource::children(const std::string& group, int64_t first, int64_t limit, Job& job) const {
    Page page;
    const auto offer = [&](const auto& makeEntry) {
        if (page.total >= first && page.total < endOf(first, limit))
            page.entries.push_back(makeEntry());
        ++page.total;
    };
    if (group.empty()) {
        for (const Entry& entry : groups(job).entries)
            offer([&] { return entry; });
    } else if (group == tableName) {
        for (const IndexedFeature& feature : m_index->complete(job).features)
            offer([&] { return entryOf(column(feature, job), group); });
    } else if (group == recordsGroup) {
        page.total = rowCount().rows;
        for (int64_t number = first; number < std::min(page.total, endOf(first, limit)); ++number)
            page.entries.push_back({RecordName{number}.text(), std::to_string(number), nullptr});
    } else if (const auto name = RecordName::parse(group); name && name->feature.empty()) {
        for (const ArrayPtr& array : arraysOfRows(name->record, 1, job))
            offer([&] { return entryOf(array, group); });
    } else if (const auto* how = std::ranges::find(allAcross, group, groupOf); how != allAcross.end()) {
        const Contents& contents = m_index->complete(job);
        for (const IndexedFeature& feature : contents.features) {
            if (hasArray(contents, feature.tally, *how))
                offer([&] { return entryOf(across(feature, *how, job), group); });
        }
    }
    return page;
}

ArrayPtr RecordSource::findInRecord(const RecordName& name, Job& job) const {
    const std::vector<FeatureKey> keys =
        name.feature.empty() ? std::vector<FeatureKey>() : names()->keysOf(name.feature);
    const std::vector<ArrayPtr> arrays = arraysWhere(
        name.record, 1, [&](const Value& value) { return std::ranges::find(keys, value.key) != keys.end(); },
        job);
    if (!arrays.empty()) {
        const auto exact = std::ranges::find(arrays, name.text(), &Array::name);
        return exact != arrays.end() ? *exact : arrays.front();
    }
    const auto cut = m_index->peek([](const Contents& contents) { return contents.earlyEnd; });
    if (!cut || name.record < cut->record)
        return nullptr;
    return shared(name.text(), [&] {
        return arrayOfValue(name.text(), {.fault = &cut->cause}, nullptr, cut->record, cut->offset);
    });
}

ArrayPtr RecordSource::find(const std::string& name, Job& job) const {
    if (const auto inRecord = RecordName::parse(name))
        return findInRecord(*inRecord, job);
    if (name == tableName)
        return table(job);
    const size_t slash = name.find('/');
    const bool isColumn = name.substr(0, slash) == tableName;
    const auto* how = std::ranges::find(allAcross, name.substr(0, slash), groupOf);
    if ((how == allAcross.end() && !isColumn) || slash == std::string::npos || slash + 1 == name.size())
        return nullptr;
    const Contents& contents = m_index->complete(job);
    for (const FeatureKey key : names()->keysOf(name.substr(slash + 1))) {
        if (const IndexedFeature* feature = contents.feature(key))
            return isColumn                                   ? column(*feature, job)
                   : hasArray(contents, feature->tally, *how) ? across(*feature, *how, job)
                                                              : nullptr;
    }
    return nullptr;
}

void RecordSource::forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const {
    const Contents& contents = m_index->complete(job);
    std::vector<bool> isCovered;
    for (const IndexedFeature& feature : contents.features) {
        isCovered.push_back(isCoveredAcross(contents, feature.tally));
        const Across how =
            hasArray(contents, feature.tally, Across::Stacked) ? Across::Stacked : Across::Joined;
        if (isCovered.back() && !visit(across(feature, how, job)))
            return;
    }
    if (contents.total.faults.empty() && std::ranges::find(isCovered, false) == isCovered.end())
        return;
    const auto isLeftOut = [&](const Value& value) {
        return value.fault || !isCovered[contents.places.at(value.key)];
    };
    for (size_t run = 0; run < contents.runs.size(); ++run) {
        const int64_t first = contents.runs[run].firstRecord;
        const int64_t end =
            run + 1 < contents.runs.size() ? contents.runs[run + 1].firstRecord : contents.total.records;
        for (const ArrayPtr& array : arraysWhere(first, end - first, isLeftOut, job)) {
            // The problems tell of records of an unknown kind, of which there may be millions.
            const bool isForeign = array->problem() && array->problem()->kind() == ErrorKind::Unsupported &&
                                   featureIn(array->name).empty();
            if (!isForeign && !visit(array))
                return;
        }
    }
}

Totals RecordSource::totalsOf(const std::string& group, Job& job) const {
    if (group.empty())
        return Source::totalsOf(group, job);
    Totals totals;
    const auto add = [&](const Record& record, int64_t, int64_t) { addRecord(totals, record); };
    if (group == recordsGroup) {
        const Contents& contents = m_index->complete(job);
        forEachRecordIn(*m_index, 0, contents.total.records, job, add);
        if (contents.brokenBlocks > 0 || contents.earlyEnd)
            totals.lacksValues = totals.lacksBytes = true;
    } else if (const auto name = RecordName::parse(group); name && name->feature.empty()) {
        reach(endOf(name->record, 1), job);
        forEachRecordIn(*m_index, name->record, std::min(endOf(name->record, 1), rowCount().rows), job, add);
    } else {
        for (const Entry& entry : children(group, 0, INT64_MAX, job).entries)
            totals.add(*entry.array);
    }
    return totals;
}

Page RecordSource::search(const std::string& text, int64_t limit, Job& job) const {
    const std::string typed = QString::fromStdString(text).trimmed().toStdString();
    if (const auto name = RecordName::parse(typed)) {
        Page page;
        for (const ArrayPtr& array : arraysOfRows(name->record, 1, job)) {
            if (containsIgnoringCase(array->name, typed) && page.total++ < limit)
                page.entries.push_back({array->name, array->name, array});
        }
        return page;
    }
    // One array stands for each feature: a million records would otherwise give a million hits.
    const auto known = names();
    const std::vector<FeatureKey> hashed = known->keysOf(typed);
    Page page;
    m_index->peek([&](const Contents& contents) {
        for (const auto& [feature, spans] : contents.features) {
            const std::string name = arrayNameOf(contents, feature, *known);
            const bool isSpelt =
                containsIgnoringCase(name, typed) ||
                (!feature.name && std::to_string(feature.key.id).find(typed) != std::string::npos);
            if ((isSpelt || std::ranges::find(hashed, feature.key) != hashed.end()) && page.total++ < limit)
                page.entries.push_back({name, isSpelt ? name : fmt::format("{} = {}", typed, name), nullptr});
        }
    });
    for (Entry& entry : page.entries)
        entry.array = find(entry.name, job);
    return page;
}

ArrayPtr RecordSource::firstUseful(Job& job) const {
    constexpr int64_t mostRecords = 16;
    for (int64_t record = 0; record < mostRecords; ++record) {
        const ArrayPtr array = mostUseful(arraysOfRows(record, 1, job));
        if (array && (!array->problem() || record + 1 == std::min(mostRecords, rowCount().rows)))
            return array;
    }
    return nullptr;
}

} // namespace tg::twml
