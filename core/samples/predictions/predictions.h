#pragma once

#include "core/analysis/neighbours/vectors.h"
#include "core/samples/dataset.h"

namespace tg {

/// A model's scores for the classes of each sample, as probabilities.
class Scores {
public:
    /// Takes a pass to see what they are. Rows of values from 0 to 1 are divided by their sums, and any
    /// others are logits. One value for each sample is given as the second of two.
    Scores(const ArrayPtr& array, Job& job);

    int64_t classes() const { return std::max<int64_t>(2, m_vectors.width()); }
    bool areLogits() const { return m_areLogits; }
    /// On several threads at once. A row that has NaN, +Inf or a missing value is all NaN.
    void forEachRun(Job& job, const std::function<void(const Vectors::Run&)>& visit) const;

private:
    Vectors m_vectors;
    bool m_areLogits = false;
};

/// Labels beside what a model made of the same samples.
struct Predictions {
    static constexpr int32_t none = -1;

    /// Those that either side has, in rising order.
    std::vector<SampleClass> classes;
    /// For each sample, a place in `classes` or `none`.
    std::vector<int32_t> truth;
    std::vector<int32_t> predicted;
    /// If there are scores: these, and the column of each of `classes`.
    std::optional<Scores> scores;
    std::vector<int32_t> columnOf;

    /// Not so for a sample that lacks a label or a prediction.
    bool isMistake(int64_t sample) const {
        return truth[sample] != predicted[sample] && truth[sample] != none && predicted[sample] != none;
    }
};

/// `predictions` are classes, as labels are, or scores. Unless their names say otherwise, column k of those
/// is for the class k or, if the labels are strings or lie beyond that, for the kth in sorted order, as in
/// scikit-learn. Names stand for the codes that have them. `classNames` is the dataset's list of those, if it
/// has one. Throws Usage if the two do not go together.
Predictions loadPredictions(const ArrayPtr& labels, const ArrayPtr& predictions, Job& job,
                            const ArrayPtr& classNames = nullptr);

} // namespace tg
