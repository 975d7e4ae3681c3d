#include "core/samples/curation/edited_table.h"

#include "core/samples/curation/applying.h"

namespace tg {
namespace {

/// The table of records names its columns without their group.
ArrayPtr columnOfArray(const SampleTable& table, const std::string& array) {
    for (const std::string_view group : {"", "features/"}) {
        for (const SampleTable::Column& column : table.columns) {
            if (std::string(group) + column.values->name == array)
                return column.values;
        }
    }
    return nullptr;
}

/// The same rows may have been edited as a table, and as the rows of one of its columns.
SplitEdits united(const Edits& edits) {
    SplitEdits all;
    for (const auto& [array, split] : edits) {
        for (const auto& [index, edit] : split) {
            SampleEdit& own = all[index];
            own.isExcluded |= edit.isExcluded;
            own.tags.insert(edit.tags.begin(), edit.tags.end());
        }
    }
    return all;
}

/// `stored` is null for samples that have no labels.
void correctColumn(SampleTable& table, const ArrayPtr& stored, const std::string& array, SplitEdits own,
                   const Edits& all, Job& job) {
    SamplePair pair = table.pair.value_or(
        SamplePair{table.split, std::make_shared<const Array>(Array{.name = array, .shape = {table.count}})});
    const bool areItsLabels = table.pair && (!table.pair->labels || table.pair->labels == stored);
    pair.labels = stored;
    for (auto& [index, edit] : own)
        edit.relabel->array = stored ? stored->name : "";
    Edits edits = all;
    edits[pair.images->name] = std::move(own);
    const std::optional<Dataset> corrected = relabelled(loadClasses({pair}, job), edits);
    if (!corrected)
        return;
    const ArrayPtr& labels = corrected->splits.front().labels;
    if (stored)
        std::ranges::find(table.columns, stored, &SampleTable::Column::values)->values = labels;
    else
        table.add({"label"}, labels);
    if (areItsLabels)
        table.pair->labels = labels;
}

} // namespace

Edits editsOfRows(const Edits& edits, const SampleTable& table, const Source& source, Job& job) {
    Edits own;
    for (const auto& [name, split] : edits) {
        const ArrayPtr array = source.find(name, job);
        const auto isOurs = [&](const Table::Column& column) {
            return source.traits().hasRowGroups || columnOfArray(table, column.values->name);
        };
        if (array && array->table()
                ? array->shape[0] == table.count && std::ranges::any_of(array->table()->columns, isOurs)
                : columnOfArray(table, name) != nullptr)
            own.emplace(name, split);
    }
    return own;
}

std::vector<std::string> applyEdits(SampleTable& table, const Edits& own, const Edits& all, Job& job) {
    std::vector<std::string> warnings;
    for (const auto& [array, split] : own) {
        std::map<std::string, SplitEdits> byLabels;
        for (const auto& [index, edit] : split) {
            if (edit.relabel)
                byLabels[edit.relabel->array][index].relabel = edit.relabel;
        }
        for (auto& [labels, corrections] : byLabels) {
            const ArrayPtr stored = columnOfArray(table, labels);
            if (stored || ((labels.empty() || labels == madeLabels) && !table.find("label")))
                correctColumn(table, stored, array, std::move(corrections), all, job);
            else
                warnings.push_back(fmt::format("{} not applied, as the labels that were corrected, {}, are "
                                               "not among the columns",
                                               formatCount(std::ssize(corrections), "new label"),
                                               labels.empty() ? "none" : inQuotes(labels)));
        }
    }
    const SplitEdits marks = united(own);
    for (const ArrayPtr& column : {exclusionColumn(marks, table.count), tagColumn(marks, table.count)}) {
        if (const std::string name = table.add({column->name}, column); name != column->name)
            warnings.push_back(fmt::format("the source has its own column {}, so that of the edits is {}",
                                           inQuotes(column->name), inQuotes(name)));
    }
    return warnings;
}

} // namespace tg
