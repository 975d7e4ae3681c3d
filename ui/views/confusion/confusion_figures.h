#pragma once

#include "core/samples/predictions/confusion.h"
#include "ui/state/samples/sample_rows.h"

namespace tg::ui {

/// A cell by the places of its classes. A heading has `any` for the other one.
struct ConfusionSpot {
    static constexpr int any = -1;

    int truth = any;
    int predicted = any;
    bool operator==(const ConfusionSpot&) const = default;
};

/// All that the Confusion view shows. It is immutable, and keeps no array.
struct ConfusionFigures {
    Confusion counts;
    std::vector<SampleClass> classes;
    /// Theirs, safe to show.
    QStringList names;
    /// For each class, what `RowChoice::classes` calls it. The labels may spell it otherwise than the
    /// predictions do, in several ways, or not at all.
    std::vector<std::vector<std::string>> labels;
    std::vector<Confusion::Cell> commonest;
    /// Of the whole set.
    int64_t samples = 0;
    bool hasExclusions = false;
    /// Of those in the matrix.
    int64_t excluded = 0;
    /// The most that any cell off the diagonal has of its row.
    double worstShare = 0;
    int64_t largestRight = 0;

    int size() const { return static_cast<int>(classes.size()); }
    /// The part of its row that the cell has.
    double shareOf(const Confusion::Cell& cell) const;
    int64_t countAt(const ConfusionSpot& spot) const;
    QString describe(const ConfusionSpot& spot) const;
};

using ConfusionFiguresPtr = std::shared_ptr<const ConfusionFigures>;

/// The content must have predictions.
ConfusionFigures confusionFiguresOf(const SampleContent& content, const SampleRows& rows);

/// "87.3%", or a dash for NaN. It is 0% or 100% only if the share is exactly that.
QString percentText(double share, int decimals = 1);

} // namespace tg::ui
