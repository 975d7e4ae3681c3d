#pragma once

#include "ui/views/confusion/confusion_figures.h"

#include <QFontMetrics>
#include <QRect>

namespace tg::ui {

/// Where the parts of a confusion matrix lie. The cells scroll, and the headings around them stay in sight.
struct ConfusionLayout {
    /// One direction of the cells, in pixels.
    struct Side {
        int count = 0;
        double step = 1;
        int start = 0;
        /// Of the part in sight.
        int length = 0;
        int scrolled = 0;

        int hidden() const { return std::max(0, static_cast<int>(count * step) - length); }
        int edge(int place) const { return start + static_cast<int>(place * step) - scrolled; }
        /// The nearest.
        int placeAt(int pixel) const;
        int first() const { return placeAt(start); }
        int last() const { return placeAt(start + length - 1); }
    };

    ConfusionLayout() = default;
    /// At a `zoom` of 1 the counts just fit their cells. A matrix with room to spare grows into it.
    ConfusionLayout(const ConfusionFigures& figures, const QFontMetrics& metrics, QSize room, double zoom);

    Side rows;
    Side columns;
    /// The height of a line of text, with its spacing.
    int line = 0;
    int recallWidth = 0;
    int supportWidth = 0;
    /// The names of the columns run upwards.
    bool areNamesTurned = false;
    bool showsCounts = false;
    /// The zoom at which all of it is in sight, or 1 if it is then.
    double leastZoom = 1;

    QRect cells() const { return {columns.start, rows.start, columns.length, rows.length}; }
    /// Of a heading, that of its name.
    QRect rectOf(const ConfusionSpot& spot) const;
    /// The figures beside a row, and below a column, count as its heading.
    std::optional<ConfusionSpot> spotAt(const QPoint& point) const;
};

} // namespace tg::ui
