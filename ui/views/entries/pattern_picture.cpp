#include "ui/views/entries/pattern_picture.h"

#include "core/array/text.h"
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
    const QString lastRow = QString::fromStdString(formatCount(m_pattern.cells.rows - 1));
    const QString lastColumn = QString::fromStdString(formatCount(m_pattern.cells.columns - 1));
    const int line = fontMetrics().height();
    const int gutter = fontMetrics().horizontalAdvance(lastRow) + 14;
    const QRect frame = rect().adjusted(gutter, line + 4, -6, -6);

    QPainter painter(this);
    painter.fillRect(frame, palette().base());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawRect(frame);
    const QRect above(frame.left(), 0, frame.width(), line + 2);
    const QRect beside(0, frame.top(), gutter - 6, frame.height());
    painter.drawText(above, Qt::AlignLeft, "0");
    painter.drawText(beside, Qt::AlignRight | Qt::AlignTop, "0");
    if (m_pattern.cells.columns > 1)
        painter.drawText(above, Qt::AlignRight, lastColumn);
    if (m_pattern.cells.rows > 1)
        painter.drawText(beside, Qt::AlignRight | Qt::AlignBottom, lastRow);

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
