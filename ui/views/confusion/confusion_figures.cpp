#include "ui/views/confusion/confusion_figures.h"

#include "core/samples/curation/applying.h"
#include "ui/support/text.h"

#include <QObject>

namespace tg::ui {

QString percentText(double share, int decimals) {
    if (std::isnan(share))
        return u"–"_qs;
    if (share == 0 || share == 1)
        return share == 0 ? u"0%"_qs : u"100%"_qs;
    const double least = std::pow(10.0, -decimals);
    const double percent = 100 * share;
    const QString sign = percent < least / 2 ? u"<"_qs : percent >= 100 - least / 2 ? u">"_qs : QString();
    return sign + QString::number(std::clamp(percent, least, 100 - least), 'f', decimals) + u'%';
}

double ConfusionFigures::shareOf(const Confusion::Cell& cell) const {
    return static_cast<double>(cell.count) / static_cast<double>(counts.support[cell.truth]);
}

int64_t ConfusionFigures::countAt(const ConfusionSpot& spot) const {
    return spot.truth == ConfusionSpot::any       ? counts.timesPredicted[spot.predicted]
           : spot.predicted == ConfusionSpot::any ? counts.support[spot.truth]
                                                  : counts.count(spot.truth, spot.predicted);
}

QString ConfusionFigures::describe(const ConfusionSpot& spot) const {
    const auto caption = [&](int place) { return shownText(classes[place].caption()); };
    const int64_t count = countAt(spot);
    const QString howMany = shownText(formatCount(count, "sample"));
    if (spot.truth == ConfusionSpot::any)
        return QObject::tr("Predicted as %1: %2, precision %3")
            .arg(caption(spot.predicted), howMany, percentText(counts.precision(spot.predicted)));
    if (spot.predicted == ConfusionSpot::any)
        return QObject::tr("Labelled %1: %2, recall %3")
            .arg(caption(spot.truth), howMany, percentText(counts.recall(spot.truth)));
    const QString cell = u"%1 → %2: %3"_qs.arg(caption(spot.truth), caption(spot.predicted), howMany);
    return count == 0 ? cell
                      : QObject::tr("%1, %2 of the row")
                            .arg(cell, percentText(shareOf({spot.truth, spot.predicted, count})));
}

ConfusionFigures confusionFiguresOf(const SampleContent& content, const SampleRows& rows) {
    constexpr size_t mostListed = 100;
    const Predictions& predictions = *content.predictions;
    ConfusionFigures figures;
    figures.counts = confusionOf(predictions, &rows.isShownInAnyClass);
    figures.classes = predictions.classes;
    figures.commonest = figures.counts.commonestMistakes(mostListed);
    figures.samples = content.table.count;
    for (const SampleClass& each : figures.classes)
        figures.names << shownText(each.name);

    figures.labels.resize(figures.classes.size());
    const std::vector<int32_t>& classOf = content.own().classOf;
    std::vector<uint8_t> isSeen(content.dataset->classes.size());
    for (size_t sample = 0; sample < classOf.size(); ++sample) {
        if (const int32_t row = predictions.truth[sample];
            row != Predictions::none && std::exchange(isSeen[classOf[sample]], 1) == 0)
            figures.labels[row].push_back(content.dataset->classes[classOf[sample]].label);
    }
    for (const auto& [sample, edit] : editsOf(*content.edits, content.own())) {
        if (!edit.isExcluded || sample >= figures.samples)
            continue;
        figures.hasExclusions = true;
        if (rows.isShownInAnyClass[sample] && predictions.truth[sample] != Predictions::none &&
            predictions.predicted[sample] != Predictions::none)
            ++figures.excluded;
    }
    for (const std::vector<Confusion::Cell>& row : figures.counts.rows) {
        for (const Confusion::Cell& cell : row) {
            if (cell.truth == cell.predicted)
                figures.largestRight = std::max(figures.largestRight, cell.count);
            else
                figures.worstShare = std::max(figures.worstShare, figures.shareOf(cell));
        }
    }
    return figures;
}

} // namespace tg::ui
