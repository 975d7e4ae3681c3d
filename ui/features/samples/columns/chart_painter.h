#pragma once

#include "core/samples/bins/bar_conditions.h"
#include "ui/features/samples/columns/chart_loader.h"

#include <QPalette>

namespace tg::ui {

/// The range or value of a bar, and its counts.
QString describeBar(const ColumnChart& chart, int bar);

/// Lays out and draws the histogram of one column: a line for its name, the bars, and a line for their names.
class ChartPainter {
public:
    struct Marks {
        /// The column has a condition, though perhaps not one that `chosen` can show.
        bool isFiltering = false;
        BarSet chosen = 0;
        int hovered = -1;
        /// Where the keyboard is.
        int cursor = -1;
        bool hasFocus = false;
        /// Beside the name.
        QString note;
        bool isNoteError = false;
    };

    /// The same for every chart, whether or not it has been read.
    static int heightFor(const QFont& font);

    ChartPainter(const QRect& place, const QFont& font, const QPalette& palette);

    /// The nearest.
    int barAt(const ColumnBins& bins, int x) const;
    /// All the room that the bar may fill.
    QRect slotOf(const ColumnBins& bins, int bar) const;

    void paint(QPainter& painter, const QString& name, const ColumnChart& chart, const Marks& marks) const;
    /// In the place of the bars.
    void paintMessage(QPainter& painter, const QString& text, bool isError) const;

private:
    void paintTitle(QPainter& painter, const QString& name, const QString& note, const Marks& marks) const;
    void paintBars(QPainter& painter, const ColumnChart& chart, const Marks& marks,
                   int64_t magnification) const;
    void paintNames(QPainter& painter, const ColumnBins& bins) const;

    QFont m_font;
    QFont m_small;
    QPalette m_palette;
    QRect m_title;
    QRect m_bars;
    QRect m_names;
};

} // namespace tg::ui
