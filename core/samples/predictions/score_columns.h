#pragma once

#include "core/samples/table/sample_table.h"

// A CSV has no lists, so it keeps a model's scores in a column for each class: prob_cat, prob_dog and so on.
namespace tg {

/// Each such family as one column of shape (N, K), with a name such as "prob_*". The coordinates of its
/// second axis are what the star stands for. It reads nothing.
std::vector<SampleTable::Column> scoreFamilies(const SampleTable& table);

/// The family that has a column for each of `classes`, if there is one.
std::optional<SampleTable::Column> scoreFamilyFor(const SampleTable& table,
                                                  const std::vector<SampleClass>& classes, Job& job);

/// A column or a family. Throws Usage if there is neither.
SampleTable::Column predictionsNamed(const SampleTable& table, const std::string& name);

/// What its second axis is labelled with, if that is text.
std::vector<std::string> namesOfScores(const Array& scores, Job& job);

} // namespace tg
