#pragma once

#include "core/samples/export/class_codes.h"
#include "core/samples/export/exported_samples.h"
#include "core/samples/gathering.h"

namespace tg {

/// Samples from any of a dataset's splits, as arrays with a row for each. Those are read on demand. Where
/// a split lacks one, its samples' values are missing; an array that all lack is null.
class ChosenSamples {
public:
    using Column = SampleTable::Column;

    /// Those of `all`, or only those of one split. It borrows its arguments.
    ChosenSamples(const ExportedSamples& all, std::optional<size_t> onlySplit, const ClassCodes& codes,
                  ExportNotes& notes, Job& job);

    const std::vector<SampleRef>& samples() const { return m_samples; }
    /// The places of those from which the samples are, in rising order.
    const std::vector<size_t>& splits() const { return m_splits; }

    /// Throws if those of two splits are of different kinds.
    ArrayPtr images();
    /// Of encoded pictures.
    ArrayPtr paths();
    /// In the form in which they are stored, without the names of their classes.
    ArrayPtr labels();
    ArrayPtr classCodes();
    ArrayPtr classNames() const;
    ArrayPtr indices() const;
    ArrayPtr splitNames() const;
    /// Beside images, all but those and their labels. Otherwise all, with the corrected labels.
    std::vector<Column> columns();

private:
    using BySplit = std::map<size_t, ArrayPtr>;

    BySplit bySplit(const std::function<ArrayPtr(size_t)>& arrayOfSplit) const;
    ArrayPtr gathered(const BySplit& arrays);
    ArrayPtr storedLabelsOf(size_t split) const;
    std::vector<Column> columnsOfSplit(size_t split) const;

    const ExportedSamples& m_all;
    const ClassCodes& m_codes;
    ExportNotes& m_notes;
    Job& m_job;
    std::vector<SampleRef> m_samples;
    std::vector<size_t> m_splits;
    /// For some splits, each sample's row among theirs, end to end. Many columns share one list.
    std::map<std::vector<size_t>, SharedSamples> m_rows;
};

ArrayPtr arrayOfStrings(const std::vector<std::string>& strings);
ArrayPtr withCategories(const ArrayPtr& array, const Categories& names);

/// Reads the array's validity, if it has one.
int64_t countMissing(const Array& array, Job& job);

} // namespace tg
