#include "core/samples/export/table_splits.h"

#include "core/formats/support/splits.h"
#include "core/samples/table/roles.h"

namespace tg {
namespace {

/// Those of a split beside one that has none, as a competition's test split has not. May be null.
ArrayPtr labelsThatAreLackedBy(const Table& own, const Source& source, const SamplePair& other, Job& job) {
    const SampleTable table = sampleTableAround(source, other, job);
    const SampleTable::Column* guess = guessLabels(table);
    return guess && dtypeKind(guess->values->dtype) != DTypeKind::Float &&
                   std::ranges::count(own.columns, guess->name, &Table::Column::name) == 0
               ? guess->values
               : nullptr;
}

} // namespace

std::vector<SamplePair> tablesOfSplits(const Source& source, const SamplePair& own, Job& job) {
    constexpr int64_t mostChildren = 10'000;
    const std::string& name = own.images->name;
    const size_t slash = name.rfind('/');
    const std::vector<Table::Column>& ownColumns = own.images->table()->columns;
    const auto labels = std::ranges::find_if(ownColumns, [&](const Table::Column& column) {
        return own.labels && column.values->name == own.labels->name;
    });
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
        if (entry.name == name)
            pair = own;
        else if (!own.labels)
            pair.labels = labelsThatAreLackedBy(*own.images->table(), source, pair, job);
    }
    return hasSplits && std::ranges::count(pairs, name, &SamplePair::split) > 0 ? pairs : std::vector{own};
}

} // namespace tg
