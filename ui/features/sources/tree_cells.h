#pragma once

#include "ui/state/badges.h"
#include "ui/state/open_sources.h"

#include <QStyledItemDelegate>
#include <QVariant>

namespace tg::ui {

/// Whether a badge's word tells of a fault in the values, and not of what is unknown or harmless.
bool isFaultBadge(const QString& word);

// How each kind of row in the source tree looks, by Qt::ItemDataRole.

QVariant sourceCell(const OpenSource& source, const std::optional<Totals>& listed, Badge badge, int role);
QVariant entryCell(const Entry& entry, const Badge& badge, int column, int role);
QVariant noteCell(const std::string& text, int role);

/// Draws a row of the source tree, with its badges and a source's totals at the end of the name's cell.
class TreeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
};

} // namespace tg::ui
