#pragma once

#include "core/samples/dataset.h"

namespace tg {

class Runtime;

/// One set of samples, with a column for each array that has a row for each of them.
struct SampleTable {
    struct Column {
        std::string name;
        ArrayPtr values;
    };

    /// Empty if the source has none.
    std::string split;
    int64_t count = 0;
    std::vector<Column> columns;
    /// Its images and labels, if it has such. They are among the columns.
    std::optional<SamplePair> pair;

    /// By its name, or else by that of its array. Failing both, "label" and "image" are those of the pair.
    /// Null if there is none.
    const Column* find(std::string_view name) const;
    /// The same, but it throws Usage, with the names that there are.
    const Column& require(std::string_view name) const;
    /// Under the first of `names` that is free, or else the last with "_" added. Gives that name.
    std::string add(std::initializer_list<std::string> names, ArrayPtr values);
    /// Makes these the samples' labels, with the names of their classes. `stored` is the column that they
    /// stand for, if there is one.
    void setLabels(const Split& labelled, const std::vector<SampleClass>& classes, const ArrayPtr& stored);
};

/// The samples of one split of a source, which may go unnamed if it is the only one. A split is a pair of
/// images and labels, or a table. A source without either gives the arrays of its commonest length.
SampleTable sampleTableOf(const SourcePtr& source, const Location& location,
                          const std::optional<std::string>& split, Job& job);

/// The samples that are the rows of one array: the columns of a table, or else the arrays of its length that
/// lie beside it. It has no labels yet.
SampleTable sampleTableAround(const Source& source, const SamplePair& pair, Job& job);

/// Whether two arrays may describe the same samples, going by their lengths, groups and splits.
bool lieTogether(const Array& first, const Array& second);

/// What filters and sorts go by: the column's values, or the paths of its pictures. Throws if it has neither.
ArrayPtr comparableValues(const SampleTable::Column& column);

/// Whether samples can be sorted by it.
bool givesOrder(const Array& column);

/// Whether it has one value, list or picture for each sample, as a cell of text can show.
bool hasOneCellEach(const Array& column);

/// Some of the samples, in this order, as a Table.
ArrayPtr tableOfSamples(const SampleTable& table, const std::vector<int64_t>& indices,
                        const Runtime& runtime);

} // namespace tg
