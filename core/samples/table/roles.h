#pragma once

#include "core/samples/table/sample_table.h"

// What a column is for, going by its name, dtype and shape. Nothing here reads.
namespace tg {

/// A table that is one of several has the name of its split. The rows of any other array are "all".
std::string splitOfRows(const Array& array);

/// In a table without images: the column that is named as its labels, or null.
const SampleTable::Column* guessLabels(const SampleTable& table);

/// Whether it has the form of a model's classes or scores.
bool mayBePredictions(const Array& column);
/// Scores come before classes, since they say more. `classes` is how many the labels have. Null if no column
/// is likely to hold either.
const SampleTable::Column* guessPredictions(const SampleTable& table, int64_t classes);
/// The column of fractions that is named as a model's confidence, or null.
const SampleTable::Column* guessConfidence(const SampleTable& table);

/// The names of the columns that give each sample a vector, the likeliest embedding first.
std::vector<std::string> embeddingsOf(const SampleTable& table);

} // namespace tg
