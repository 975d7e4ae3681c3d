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
    const int gutter = fontMetrics().height() + 4;
    const QRect frame = rect().adjusted(gutter, gutter, -6, -6);

    QPainter painter(this);
    painter.fillRect(frame, palette().base());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawRect(frame);
    const auto labelEnds = [&](int pixels, int64_t length) {
        const QRect strip(gutter, 0, pixels, gutter);
        painter.drawText(strip, Qt::AlignLeft | Qt::AlignVCenter, "0");
        if (length > 1)
            painter.drawText(strip, Qt::AlignRight | Qt::AlignVCenter, QString::fromStdString(formatCount(length - 1)));
    };
    labelEnds(frame.width(), m_pattern.cells.columns);
    painter.setTransform(QTransform().translate(gutter, 0).rotate(90));
    labelEnds(frame.height(), m_pattern.cells.rows);
    painter.resetTransform();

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
