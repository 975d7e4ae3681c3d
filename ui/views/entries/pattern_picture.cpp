#include "ui/views/entries/pattern_picture.h"

#include "ui/support/theme.h"

#include <QPainter>

namespace tg::ui {

PatternPicture::PatternPicture() {
    setAccessibleName(tr("Pattern of the entries"));
    setMinimumSize(200, 120);
}

void PatternPicture::setPattern(Plane pattern) {
    m_pattern = std::move(pattern);
    m_highlighted = {};
    m_marks.clear();
    for (int bin = 0; bin < std::ssize(m_pattern.values); ++bin) {
        if (const auto width = static_cast<int>(m_pattern.width()); m_pattern.values[bin] > 0)
            m_marks.emplace_back(bin % width, bin / width);
    }
    update();
}

void PatternPicture::highlight(const CellRect& cell) {
    m_highlighted = cell;
    update();
}

void PatternPicture::paintEvent(QPaintEvent*) {
    if (m_pattern.cells.isEmpty())
        return;
    const int gutter = fontMetrics().height() + 4;
    const QRect frame = rect().adjusted(4, gutter, -6, -gutter);

    QPainter painter(this);
    painter.fillRect(frame, palette().base());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawRect(frame);
    const QRect corners = frame.adjusted(0, 2 - gutter, 0, gutter - 1);
    painter.drawText(corners, Qt::AlignLeft | Qt::AlignTop, "[0, 0]");
    painter.drawText(corners, Qt::AlignRight | Qt::AlignBottom,
                     QString("[%1, %2]").arg(m_pattern.cells.rows - 1).arg(m_pattern.cells.columns - 1));

    const QRectF field = frame.adjusted(4, 4, -3, -3);
    const QSizeF bin(field.width() / static_cast<double>(m_pattern.width()),
                     field.height() / static_cast<double>(m_pattern.height()));
    const auto markAt = [&](QPoint at) {
        constexpr double smallest = 4;
        QRectF mark({}, (bin - QSizeF(1, 1)).expandedTo({smallest, smallest}));
        mark.moveCenter(field.topLeft() +
                        QPointF((at.x() + 0.5) * bin.width(), (at.y() + 0.5) * bin.height()));
        return mark;
    };
    for (const QPoint mark : m_marks)
        painter.fillRect(markAt(mark), palette().link());
    if (!m_highlighted.isEmpty()) {
        painter.setPen(QPen(errorColour(palette()), 2));
        painter.drawRect(markAt(QPoint(static_cast<int>(m_highlighted.column / m_pattern.columnBin),
                                       static_cast<int>(m_highlighted.row / m_pattern.rowBin)))
                             .adjusted(-3, -3, 3, 3));
    }
}

} // namespace tg::ui
