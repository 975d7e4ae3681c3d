#pragma once

#include "core/samples/pairing.h"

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
};

/// The samples of one split of a source, which may go unnamed if it is the only one. A split is a pair of
/// images and labels, or a table. A source without either gives the arrays of its commonest length.
SampleTable sampleTableOf(const SourcePtr& source, const Location& location,
                          const std::optional<std::string>& split, Job& job);

/// What filters and sorts go by: the column's values, or the paths of its pictures. Throws if it has neither.
ArrayPtr comparableValues(const SampleTable::Column& column);

/// Whether it has one value, list or picture for each sample, as a cell of text can show.
bool hasOneCellEach(const Array& column);

/// Some of the samples, in this order, as a Table.
ArrayPtr tableOfSamples(const SampleTable& table, const std::vector<int64_t>& indices,
                        const Runtime& runtime);

} // namespace tg
