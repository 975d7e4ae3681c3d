#include "core/samples/export/table_splits.h"

#include "core/formats/support/splits.h"

namespace tg {

std::vector<SamplePair> tablesOfSplits(const Source& source, const SamplePair& own, Job& job) {
    constexpr int64_t mostChildren = 10'000;
    const std::string& name = own.images->name;
    const size_t slash = name.rfind('/');
    const std::vector<Table::Column>& ownColumns = own.images->table()->columns;
    const auto labels = std::ranges::find(ownColumns, own.labels, &Table::Column::values);
    std::vector<SamplePair> pairs;
    bool hasSplits = false;
    for (const Entry& entry :
         source.children(slash == name.npos ? "" : name.substr(0, slash), 0, mostChildren, job).entries) {
        if (!entry.array || !entry.array->table() || entry.array->shape.size() != 2)
            continue;
        hasSplits = hasSplits || !splitNamedBy(entry.label).empty();
        SamplePair& pair = pairs.emplace_back(SamplePair{entry.name, entry.array});
        for (const auto& [label, values] : entry.array->table()->columns) {
            if (labels != ownColumns.end() && label == labels->name && mayBeLabels(*values))
                pair.labels = values;
        }
    }
    return hasSplits && std::ranges::count(pairs, name, &SamplePair::split) > 0 ? pairs : std::vector{own};
}

} // namespace tg
