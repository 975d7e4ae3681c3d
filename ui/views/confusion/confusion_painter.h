#pragma once

#include "ui/views/confusion/confusion_layout.h"

#include <QImage>
#include <QPalette>

namespace tg::ui {

/// Draws a confusion matrix. The mistakes have a colour scale of their own, which the diagonal cannot drown.
class ConfusionPainter {
public:
    /// It borrows all three. With `isByShare`, a cell's colour goes by its part of its row.
    ConfusionPainter(const ConfusionFigures& figures, const ConfusionLayout& layout, const QPalette& palette,
                     bool isByShare)
        : m_figures(figures), m_layout(layout), m_palette(palette), m_isByShare(isByShare) {}

    /// Of the cells in sight. Where several share a pixel, it shows the worst mistake.
    QImage colours() const;
    void paintCells(QPainter& painter, const QImage& image) const;
    /// The classes of `pointed` stand out.
    void paintHeadings(QPainter& painter, const ConfusionSpot& pointed) const;
    /// Around a cell, or around the row or column of a heading.
    void paintOutline(QPainter& painter, const ConfusionSpot& spot, const QPen& pen) const;

private:
    /// Zero is for an empty cell. Mistakes come above the diagonal's.
    int levelOf(const Confusion::Cell& cell) const;
    QColor colourOf(int level) const;
    std::span<const Confusion::Cell> cellsInSight(int row) const;
    void paintRowHeadings(QPainter& painter, int pointed) const;
    void paintColumnHeadings(QPainter& painter, int pointed) const;

    const ConfusionFigures& m_figures;
    const ConfusionLayout& m_layout;
    const QPalette& m_palette;
    bool m_isByShare;
};

} // namespace tg::ui
