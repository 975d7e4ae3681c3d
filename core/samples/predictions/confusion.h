#pragma once

#include "core/samples/predictions/predictions.h"

namespace tg {

struct Confusion {
    /// A row for each true class, and in it a count for each predicted one.
    std::vector<std::vector<int64_t>> matrix;
    /// The samples without a label or without a prediction, which are in no other figure.
    int64_t leftOut = 0;

    /// Each of these is NaN if no sample bears on it.
    double accuracy() const;
    double precision(size_t place) const;
    double recall(size_t place) const;
};

/// Throws past 4,096 classes.
Confusion confusionOf(const Predictions& predictions);

struct SuspectLabel {
    int64_t sample = 0;
    /// The probability of the label that it has.
    double confidence = 0;
};

/// The samples whose label is likely to be wrong, the likeliest error first, by confident learning
/// (Northcutt, Jiang and Chuang, 2021). The scores should come from a model that was not trained on those
/// samples. Throws Usage if there are none.
std::vector<SuspectLabel> suspectLabels(const Predictions& predictions, Job& job);

} // namespace tg
