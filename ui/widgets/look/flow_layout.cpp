#include "ui/widgets/look/flow_layout.h"

namespace tg::ui {

void FlowLayout::add(QWidget* widget, Qt::Alignment side) {
    addWidget(widget);
    if (side == Qt::AlignRight)
        ++m_trailing;
    else
        m_items.move(m_items.size() - 1, m_items.size() - 1 - m_trailing);
}

QList<QRect> FlowLayout::placesWithin(int width) const {
    QList<QRect> places;
    QPoint next;
    int bottom = 0;
    for (const QLayoutItem* item : m_items) {
        if (item->isEmpty()) {
            places << QRect();
            continue;
        }
        const QSize size = item->sizeHint();
        if (next.x() > 0 && next.x() + size.width() > width)
            next = {0, bottom + m_lineGap};
        places << QRect(next, size);
        bottom = std::max(bottom, next.y() + size.height());
        next.rx() += size.width() + m_gap;
    }
    for (qsizetype place = places.size() - m_trailing; place < places.size(); ++place) {
        if (places[place].top() == next.y())
            places[place].translate(std::max(0, width - (next.x() - m_gap)), 0);
    }
    return places;
}

int FlowLayout::heightForWidth(int width) const {
    int height = 0;
    for (const QRect& place : placesWithin(width))
        height = std::max(height, place.top() + place.height());
    return height;
}

QSize FlowLayout::minimumSize() const {
    QSize size(0, 0);
    for (const QLayoutItem* item : m_items)
        size = size.expandedTo(item->sizeHint());
    return size;
}

void FlowLayout::setGeometry(const QRect& rect) {
    QLayout::setGeometry(rect);
    const QList<QRect> places = placesWithin(rect.width());
    for (qsizetype place = 0; place < places.size(); ++place)
        m_items[place]->setGeometry(places[place].translated(rect.topLeft()));
}

} // namespace tg::ui
