#pragma once

#include "core/samples/dataset.h"
#include "core/samples/export/export_notes.h"

namespace tg {

/// The classes of a dataset as numbers with names, which is how most targets hold them.
struct ClassCodes {
    ClassCodes(const Dataset& dataset, ExportNotes& notes, Job& job);

    /// For each class: its label if that is a number. Words are numbered on from the highest of those.
    std::vector<int64_t> codes;
    /// Of the classes that have a name, whether or not a sample has them.
    Categories names;
    /// All the labels are words.
    bool areWords = true;
};

/// A name for each code from 0 to `highest` or to the last that has one. Any other's is its number. Nothing
/// if a list cannot hold them, as a code is negative or far beyond the others.
std::optional<std::vector<std::string>> listOfNames(const Categories& names, int64_t highest = -1);

/// Whether they say more than the class, which is the first of each row.
bool holdsQmnistRows(const Array& labels, Job& job);

/// For each sample of a split that has labels, the code of its class, as int64.
ArrayPtr classCodesOf(const Split& split, const std::vector<SampleClass>& classes, const ClassCodes& codes);

/// The split's corrected labels in the dtype and the form of `stored`, as far as those can hold them.
ArrayPtr labelsAsStored(const Split& split, const ArrayPtr& stored, const std::vector<SampleClass>& classes,
                        const ClassCodes& codes, ExportNotes& notes, Job& job);

/// The same as a column of a table: with the names of its classes, and what else `stored` says of its type.
ArrayPtr correctedColumn(const Split& split, const ArrayPtr& stored, const std::vector<SampleClass>& classes,
                         const ClassCodes& codes, ExportNotes& notes, Job& job);

} // namespace tg
