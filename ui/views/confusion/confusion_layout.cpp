#include "ui/views/confusion/confusion_layout.h"

#include "ui/support/text.h"

#include <QObject>

namespace tg::ui {

int ConfusionLayout::Side::placeAt(int pixel) const {
    // The last whose edge, which is rounded down, is not beyond the pixel.
    const auto place = static_cast<int>(std::ceil((pixel - start + scrolled + 1) / step)) - 1;
    return std::clamp(place, 0, std::max(0, count - 1));
}

ConfusionLayout::ConfusionLayout(const ConfusionFigures& figures, const QFontMetrics& metrics, QSize room,
                                 double zoom)
    : line(metrics.height() + 4) {
    constexpr int padding = 10;
    const auto widthOf = [&](const QString& text) { return metrics.horizontalAdvance(text) + padding; };
    const auto widthOfCount = [&](int64_t count) { return widthOf(shownText(formatCount(count))); };
    const int count = figures.size();
    const int longestName = widthOf(*std::ranges::max_element(figures.names, {}, &QString::size)) + line / 2;
    const int64_t largest =
        std::max(figures.largestRight, figures.commonest.empty() ? 0 : figures.commonest.front().count);
    const double readable = std::max(widthOfCount(largest), widthOf(u"88.8%"_qs)) - padding / 2.0;
    recallWidth = std::max(widthOf(QObject::tr("Recall")), widthOf(u">99.9%"_qs));
    supportWidth =
        std::max(widthOf(QObject::tr("Support")), widthOfCount(std::ranges::max(figures.counts.support)));

    const auto lay = [&](Side& side, int start, int space, double least, double most) {
        space = std::max(space, line);
        const double filling = static_cast<double>(space) / count;
        leastZoom = std::min(leastZoom, filling / least);
        side = {count, std::max(std::min(filling, most), least * zoom), start};
        side.length = std::min(space, static_cast<int>(count * side.step));
    };
    const int left = std::max(std::max(widthOf(QObject::tr("Precision")), widthOf(QObject::tr("True class"))),
                              std::min(longestName, room.width() / 5));
    lay(columns, left, room.width() - left - recallWidth - supportWidth, readable, 8.0 * line);
    areNamesTurned = columns.step < std::min(longestName - padding - line / 2, 3 * line);
    const int top = line + (areNamesTurned ? std::max(line, std::min(longestName, room.height() / 5)) : line);
    lay(rows, top, room.height() - top - line, line, 5.0 * line);
    showsCounts = columns.step >= readable && rows.step >= line;
}

QRect ConfusionLayout::rectOf(const ConfusionSpot& spot) const {
    const auto spanOf = [](const Side& side, int place, int headingStart) {
        return place == ConfusionSpot::any
                   ? std::pair(headingStart, side.start - headingStart)
                   : std::pair(side.edge(place), std::max(1, side.edge(place + 1) - side.edge(place)));
    };
    const auto [left, width] = spanOf(columns, spot.predicted, 0);
    const auto [top, height] = spanOf(rows, spot.truth, line);
    return {left, top, width, height};
}

std::optional<ConfusionSpot> ConfusionLayout::spotAt(const QPoint& point) const {
    const auto placeIn = [](const Side& side, int pixel) {
        return pixel >= side.start && pixel < side.start + side.length ? side.placeAt(pixel)
                                                                       : ConfusionSpot::any;
    };
    const ConfusionSpot spot{placeIn(rows, point.y()), placeIn(columns, point.x())};
    const QRect all(QPoint(0, line), cells().bottomRight() + QPoint(recallWidth + supportWidth, line));
    return spot != ConfusionSpot() && all.contains(point) ? std::optional(spot) : std::nullopt;
}

} // namespace tg::ui
