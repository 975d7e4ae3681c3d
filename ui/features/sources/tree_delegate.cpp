#include "ui/features/sources/tree_delegate.h"

#include "ui/features/sources/source_tree_model.h"
#include "ui/features/sources/tree_cells.h"
#include "ui/widgets/theme.h"

#include <QApplication>
#include <QPainter>

namespace tg::ui {
namespace {

constexpr int padding = 4;
constexpr int gap = 3;

QFont badgeFont(QFont font) {
    font.setPointSizeF(QFontInfo(font).pointSizeF() * 0.8);
    font.setBold(true);
    return font;
}

int widthOfBadge(const QString& word, const QFont& rowFont) {
    return QFontMetrics(badgeFont(rowFont)).horizontalAdvance(word) + 2 * padding;
}

int widthOfBadges(const QStringList& words, const QFont& rowFont) {
    int width = 0;
    for (const QString& word : words)
        width += widthOfBadge(word, rowFont) + gap;
    return width;
}

void paintBadges(QPainter& painter, const QStyleOptionViewItem& option, const QStringList& words, int left) {
    const QColor background = option.palette.color(QPalette::Base);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(badgeFont(option.font));
    const int height = painter.fontMetrics().height() + 1;
    for (const QString& word : words) {
        const QRect pill(left, option.rect.center().y() - height / 2 + 1, widthOfBadge(word, option.font),
                         height);
        const bool isFault = isFaultBadge(word);
        const QColor quiet = option.palette.color(QPalette::PlaceholderText);
        painter.setPen(isFault ? errorColour(option.palette) : quiet);
        painter.setBrush(isFault ? errorColour(option.palette) : background);
        painter.drawRoundedRect(QRectF(pill).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
        painter.setPen(isFault ? background : quiet);
        painter.drawText(pill, Qt::AlignCenter, word);
        left += pill.width() + gap;
    }
}

} // namespace

QSize TreeDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const QStringList badges = index.data(SourceTreeModel::BadgesRole).toStringList();
    return QStyledItemDelegate::sizeHint(option, index) + QSize(widthOfBadges(badges, option.font), 6);
}

void TreeDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
    QStringList badges = index.data(SourceTreeModel::BadgesRole).toStringList();
    QString summary = index.data(SourceTreeModel::SummaryRole).toString();
    if (badges.isEmpty() && summary.isEmpty())
        return QStyledItemDelegate::paint(painter, option, index);

    QStyleOptionViewItem name = option;
    initStyleOption(&name, index);
    const auto roomForText = [&] {
        return option.rect.width() - widthOfBadges(badges, option.font) - 2 * padding;
    };
    // The name matters more than all but the gravest badge, and the tooltip has the rest and the totals.
    while (badges.size() > 1 && roomForText() < name.fontMetrics.horizontalAdvance(name.text))
        badges.removeLast();
    const int forText = roomForText();
    int forSummary = option.fontMetrics.horizontalAdvance(summary) + 2 * padding;
    if (summary.isEmpty() ||
        forText - forSummary < std::min(forText / 2, name.fontMetrics.horizontalAdvance(name.text))) {
        summary.clear();
        forSummary = 0;
    }
    name.text = name.fontMetrics.elidedText(name.text, option.textElideMode, forText - forSummary);
    QApplication::style()->drawControl(QStyle::CE_ItemViewItem, &name, painter, option.widget);

    painter->save();
    painter->setClipRect(option.rect, Qt::IntersectClip);
    painter->setFont(option.font);
    painter->setPen(option.palette.color(option.state.testFlag(QStyle::State_Selected)
                                             ? QPalette::HighlightedText
                                             : QPalette::PlaceholderText));
    painter->drawText(option.rect.adjusted(0, 0, -gap, 0), Qt::AlignRight | Qt::AlignVCenter, summary);
    paintBadges(*painter, option, badges,
                option.rect.left() + name.fontMetrics.horizontalAdvance(name.text) + 2 * padding);
    painter->restore();
}

} // namespace tg::ui
