#include "core/samples/curation/edited_table.h"

#include "core/samples/curation/applying.h"
#include "core/samples/curation/same_rows.h"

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

/// The classes of each split's labels, or of its column with the name of `stored`.
std::vector<Dataset> classesBeside(const SampleTable& table, const ArrayPtr& stored, const SourcePtr& source,
                                   const Location& location, Job& job) {
    if (table.pair)
        return stored == table.pair->labels ? classesOfEach(findPairs(source, location, job), job)
                                            : std::vector<Dataset>();
    const ArrayPtr rows = table.split.empty() ? nullptr : source->find(table.split, job);
    return rows && rows->table()
               ? classesOfEach(splitsLike(*source, {}, {table.split, rows, stored}, job), job)
               : std::vector<Dataset>();
}

/// `stored` is null for samples that have no labels.
void correctColumn(SampleTable& table, const ArrayPtr& stored, const std::string& array, SplitEdits own,
                   const Edits& all, const SourceClasses& others, Job& job) {
    SamplePair pair = table.pair.value_or(
        SamplePair{table.split, std::make_shared<const Array>(Array{.name = array, .shape = {table.count}})});
    const bool areItsLabels = table.pair && (!table.pair->labels || table.pair->labels == stored);
    pair.labels = stored;
    if (!areItsLabels)
        pair.classNames = nullptr;
    for (auto& [index, edit] : own)
        edit.labels = {{labelsNameOf(pair), edit.labels.begin()->second}};
    Edits edits = all;
    edits[edits.homeOf(pair.images->name)] = std::move(own);
    const std::optional<Dataset> corrected = relabelled(loadClasses({pair}, job), edits, job, others);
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
        const auto isKeptThere = [&, &home = name](const SampleTable::Column& column) {
            return edits.homeOf(column.values->name) == home;
        };
        // Another split of the same length may be among the columns of images.
        if (table.pair ? edits.homeOf(table.pair->images->name) == name
            : array && array->table()
                ? array->shape[0] == table.count && std::ranges::any_of(array->table()->columns, isOurs)
                : columnOfArray(table, name) || std::ranges::any_of(table.columns, isKeptThere))
            own.emplace(name, split);
    }
    return own;
}

std::vector<std::string> applyEdits(SampleTable& table, const Edits& own, const Edits& all,
                                    const SourcePtr& source, const Location& location, Job& job) {
    std::vector<std::string> warnings;
    for (const auto& [array, split] : own) {
        std::map<std::string, SplitEdits> byLabels;
        for (const auto& [index, edit] : split) {
            for (const auto& correction : edit.labels)
                byLabels[correction.first][index].labels = {correction};
        }
        for (auto& [labels, corrections] : byLabels) {
            const ArrayPtr stored = columnOfArray(table, labels);
            const auto others = [&] { return classesBeside(table, stored, source, location, job); };
            if (stored || (labels.empty() && !table.find("label")))
                correctColumn(table, stored, array, std::move(corrections), all, others, job);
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
