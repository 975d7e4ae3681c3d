#include "ui/features/sources/tree_cells.h"

#include "core/source/group_summary.h"
#include "core/source/listed_form.h"
#include "core/text/text.h"
#include "ui/features/sources/source_tree_model.h"
#include "ui/support/text.h"
#include "ui/widgets/theme.h"

#include <QApplication>
#include <QFont>
#include <QPainter>

namespace tg::ui {
namespace {

QColor quietColour() {
    return QApplication::palette().color(QPalette::PlaceholderText);
}

std::string textOf(const Array& array, int column) {
    if (column == SourceTreeModel::ShapeColumn)
        return formatShape(array.shape);
    if (column == SourceTreeModel::TypeColumn)
        return listedType(array);
    const std::optional<int64_t> bytes = listedBytes(array);
    return bytes ? formatBytes(*bytes) : "";
}

/// "exp_avg (fc1.weight)" for optimiser state.
std::string labelOf(const Entry& entry) {
    const std::string parameter = entry.isGroup() ? "" : parameterOf(*entry.array);
    return parameter.empty() ? entry.label : fmt::format("{} ({})", entry.label, parameter);
}

/// A line on what a quantised array decodes to. Empty for any other.
QString decodedFormOf(const Entry& entry) {
    if (entry.isGroup() || entry.array->problem() || entry.array->storage.storedType.empty())
        return {};
    return u'\n' + QObject::tr("Read as %1, %2")
                       .arg(shownText(entry.array->typeName()),
                            shownText(formatBytes(entry.array->byteSize().value_or(0))));
}

/// "7.09M values"
std::string shortCount(int64_t count) {
    if (count < 10'000)
        return formatCount(count, "value");
    auto value = static_cast<double>(count) / 1000;
    size_t unit = 0;
    for (; value >= 999.5; ++unit)
        value /= 1000;
    return fmt::format("{:.3g}{} values", value, "KMBTPE"[unit]);
}

/// "≥ 0 B" would say nothing.
std::string sizeOf(const Totals& totals) {
    return totals.lacksBytes && totals.bytes == 0 ? ""
                                                  : atLeast(totals.lacksBytes, formatBytes(totals.bytes));
}

std::string valuesOf(const Totals& totals, const std::string& count) {
    return totals.lacksValues && totals.values == 0 ? "" : atLeast(totals.lacksValues, count);
}

std::string joinedIfKnown(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts)
        text += fmt::format("{}{}", text.empty() || part.empty() ? "" : separator, part);
    return text;
}

std::string textOf(const Totals& totals, int column) {
    if (totals.arrays == 0 || column == SourceTreeModel::TypeColumn)
        return {};
    return column == SourceTreeModel::ShapeColumn ? valuesOf(totals, shortCount(totals.values))
                                                  : sizeOf(totals);
}

/// The gravest first.
QStringList wordsOf(const Badge& badge, bool isGroup) {
    const char* constant = isGroup ? "has const" : "const";
    QStringList words{badge.hasNan ? "NaN" : "", badge.hasInf ? "Inf" : "", badge.isUnscanned ? "?" : "",
                      badge.isUnread ? "unread" : "", badge.isConstant ? constant : ""};
    words.removeAll(QString());
    return words;
}

/// In full, what the row shows in short. Each sentence begins a line.
QString detailsOf(const std::optional<Totals>& totals, const Badge& badge, bool isGroup) {
    QString text;
    if (totals)
        text += shownText(
                    joinedIfKnown({formatCount(totals->arrays, "array"),
                                   valuesOf(*totals, formatCount(totals->values, "value")), sizeOf(*totals)},
                                  ", "))
                    .prepend(u'\n');
    if (badge.hasNan)
        text += u'\n' + QObject::tr("Holds NaN");
    if (badge.hasInf)
        text += u'\n' + QObject::tr("Holds infinite values");
    if (badge.isUnscanned)
        text += u'\n' + (isGroup ? QObject::tr("Not all of it has been scanned for NaN and Inf")
                                 : QObject::tr("Not scanned for NaN and Inf"));
    if (badge.isUnread)
        text += u'\n' + (isGroup ? QObject::tr("Holds data that could not be read")
                                 : QObject::tr("Could not be read"));
    if (badge.isConstant)
        text += u'\n' +
                (isGroup ? QObject::tr("Holds a constant array") : QObject::tr("All its values are equal"));
    return text;
}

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

bool isFaultBadge(const QString& word) {
    return word == "NaN" || word == "Inf";
}

QVariant sourceCell(const OpenSource& source, const std::optional<Totals>& listed, Badge badge, int role) {
    badge.isUnread |= !source.problems.empty();
    // What was found in a file that has changed since says nothing of it now.
    badge.isUnscanned = source.source && (badge.isUnscanned || source.staleness);
    std::optional<Totals> totals = listed;
    if (totals && (!source.problems.empty() || (source.source && source.source->traits().isListedLazily)))
        totals->lacksValues = totals->lacksBytes = true;
    switch (role) {
    case SourceTreeModel::BadgesRole:
        return wordsOf(badge, true);
    case SourceTreeModel::SummaryRole:
        return totals ? shownText(joinedIfKnown({textOf(*totals, SourceTreeModel::ShapeColumn),
                                                 textOf(*totals, SourceTreeModel::SizeColumn)},
                                                " · "))
                      : QString();
    case Qt::AccessibleDescriptionRole:
        return detailsOf(totals, badge, true).trimmed();
    case Qt::DisplayRole:
        return source.error || !source.problems.empty() || !source.warnings.empty() ? "⚠ " + source.title()
                                                                                    : source.title();
    case Qt::ToolTipRole:
        return plainToolTip(source.error
                                ? sentenceOf(*source.error)
                                : shownText(source.location.text()) + detailsOf(totals, badge, true));
    case Qt::ForegroundRole:
        return source.error ? errorColour(QApplication::palette()) : QVariant();
    case Qt::FontRole: {
        QFont bold;
        bold.setBold(true);
        return bold;
    }
    default:
        return {};
    }
}

QVariant entryCell(const Entry& entry, const Badge& badge, int column, int role) {
    const Error* problem = entry.array ? entry.array->problem() : nullptr;
    switch (role) {
    case Qt::DisplayRole:
        if (column == SourceTreeModel::NameColumn)
            return shownText(labelOf(entry));
        if (!entry.isGroup())
            return shownText(textOf(*entry.array, column));
        // The values of its columns say little where some are pictures.
        if (entry.array && column == SourceTreeModel::ShapeColumn &&
            std::ranges::any_of(entry.array->table()->columns,
                                [](const auto& one) { return one.values->pictures(); }))
            return shownText(formatCount(entry.array->shape[0], "row"));
        return entry.totals ? shownText(textOf(*entry.totals, column)) : QVariant();
    case SourceTreeModel::BadgesRole:
        return column == SourceTreeModel::NameColumn ? wordsOf(badge, entry.isGroup()) : QVariant();
    case Qt::AccessibleDescriptionRole:
        return detailsOf(entry.totals, badge, entry.isGroup()).trimmed();
    case Qt::ToolTipRole:
        return plainToolTip(shownText(entry.name) + decodedFormOf(entry) +
                            detailsOf(entry.totals, badge, entry.isGroup()) +
                            (problem ? "\n" + sentenceOf(*problem) : QString()));
    case Qt::ForegroundRole:
        if (problem && problem->kind() != ErrorKind::Unsupported)
            return errorColour(QApplication::palette());
        return problem || column != SourceTreeModel::NameColumn ? quietColour() : QVariant();
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter |
                                (column == SourceTreeModel::SizeColumn ? Qt::AlignRight : Qt::AlignLeft));
    default:
        return {};
    }
}

QVariant noteCell(const std::string& text, int role) {
    if (role == Qt::DisplayRole || role == Qt::ToolTipRole)
        return role == Qt::DisplayRole ? shownText(text) : plainToolTip(shownText(text));
    return role == Qt::ForegroundRole ? quietColour() : QVariant();
}

QSize TreeDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const QStringList badges = index.data(SourceTreeModel::BadgesRole).toStringList();
    const int beside = badges.isEmpty() ? 0 : widthOfBadges(badges, option.font) + padding;
    return QStyledItemDelegate::sizeHint(option, index) + QSize(beside, 6);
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
