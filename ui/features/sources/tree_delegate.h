#pragma once

#include <QStyledItemDelegate>

namespace tg::ui {

/// Draws a row of the source tree, with its badges and a source's totals at the end of the name's cell.
class TreeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
};

} // namespace tg::ui
