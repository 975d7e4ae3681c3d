#pragma once

#include "core/samples/predictions/predictions.h"

namespace tg {

/// Each true class against each predicted one, both by their places among the classes of the predictions.
struct Confusion {
    struct Cell {
        int32_t truth = 0;
        int32_t predicted = 0;
        int64_t count = 0;
        bool operator==(const Cell&) const = default;
    };

    /// For each true class, its cells that have samples, in the order of their predicted classes.
    std::vector<std::vector<Cell>> rows;
    /// The sums of the rows, and of the columns.
    std::vector<int64_t> support;
    std::vector<int64_t> timesPredicted;
    /// The samples without a label or without a prediction, which are in no other figure.
    int64_t leftOut = 0;
    /// Those of them that have no label.
    int64_t unlabelled = 0;

    int64_t count(size_t truth, size_t predicted) const;
    /// With its zeros.
    std::vector<int64_t> wholeRow(size_t truth) const;
    int64_t total() const;
    /// Each of these is NaN if no sample bears on it.
    double accuracy() const;
    double precision(size_t place) const;
    double recall(size_t place) const;
    /// The fullest cells off the diagonal, the fullest first.
    std::vector<Cell> commonestMistakes(size_t most) const;
};

/// Of the samples that are marked in `among`, or else of all. Throws past 4,096 classes.
Confusion confusionOf(const Predictions& predictions, const std::vector<bool>* among = nullptr);

/// The matrix with the names of its classes, parted by tabs, for a spreadsheet.
std::string confusionAsText(const Confusion& confusion, const std::vector<SampleClass>& classes, Job& job);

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
