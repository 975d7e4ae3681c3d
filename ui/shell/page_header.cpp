#include "ui/shell/page_header.h"

#include <QEvent>

namespace tg::ui {

PageHeader::PageHeader(QWidget* tabs, QWidget* slice) : m_tabs(tabs), m_slice(slice) {
    tabs->setParent(this);
    slice->setParent(this);
}

void PageHeader::arrange() {
    const QSize tabs = m_tabs->isHidden() ? QSize(0, 0) : m_tabs->sizeHint();
    const int sliceHeight = m_slice->sizeHint().height();
    const int left = tabs.width() + 10;
    const bool isBeside = width() - left >= 25 * fontMetrics().height();
    m_tabs->setGeometry(0, 0, std::min(width(), tabs.width()), tabs.height());
    m_slice->setGeometry(
        isBeside ? QRect(left, std::max(0, tabs.height() - sliceHeight) / 2, width() - left, sliceHeight)
                 : QRect(0, tabs.height() + 4, width(), sliceHeight));
    setFixedHeight(std::max(tabs.height(), m_slice->isHidden() ? 0 : m_slice->geometry().bottom() + 1));
}

bool PageHeader::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest)
        arrange();
    return QWidget::event(event);
}

} // namespace tg::ui
