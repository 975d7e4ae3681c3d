#include "ui/widgets/cell_look.h"

#include "ui/support/text.h"
#include "ui/widgets/theme.h"

#include <QApplication>

namespace tg::ui {
namespace {

QString shownLines(std::string_view text) {
    QString lines;
    for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        lines += shownText(text.substr(0, end > 0 && text[end - 1] == '\r' ? end - 1 : end)) + u'\n';
        text.remove_prefix(end + 1);
    }
    return lines + shownText(text);
}

QVariant colourOfCell(CellPreview::Kind kind, bool isBroken) {
    using Kind = CellPreview::Kind;
    if (kind == Kind::NotFinite || isBroken)
        return errorColour(QApplication::palette());
    if (kind == Kind::Missing || kind == Kind::Masked || kind == Kind::Unreadable)
        return QApplication::palette().color(QPalette::PlaceholderText);
    return {};
}

} // namespace

QString textOfCell(const CellPreview& cell, const Thumbnail* thumbnail, bool keepsLines) {
    using Kind = CellPreview::Kind;
    if (cell.kind == Kind::Missing)
        return QObject::tr("missing");
    const QString text = keepsLines ? shownLines(cell.text) : shownText(cell.text);
    if (thumbnail && thumbnail->image.isNull())
        return "⚠ " + thumbnail->description + (text.isEmpty() ? "" : " (" + text + ")");
    if (thumbnail && text.isEmpty())
        return thumbnail->description;
    if (thumbnail && keepsLines)
        return text + u'\n' + thumbnail->description;
    const bool hasNote = !cell.note.empty() && (keepsLines || cell.kind != Kind::Unreadable);
    return hasNote ? text + " (" + shownText(cell.note) + ")" : text;
}

QString elidedTextOfCell(const CellPreview& cell, const Thumbnail* thumbnail, const QFontMetrics& metrics,
                         int width) {
    using Kind = CellPreview::Kind;
    const QString whole = textOfCell(cell, thumbnail);
    // Without its exponent, a number reads as another, and a path says little without its end.
    if (cell.kind <= Kind::Masked || (cell.kind == Kind::Picture && thumbnail && !thumbnail->image.isNull()))
        return metrics.elidedText(whole, Qt::ElideMiddle, width);
    const QString start = whole.left(width / 2 + 1); // Measuring is slow.
    if (start.size() == whole.size() && metrics.horizontalAdvance(whole) <= width)
        return whole;
    if (cell.kind != Kind::List && cell.kind != Kind::Binary)
        return metrics.elidedText(start, Qt::ElideRight, width);
    const QString note = cell.note.empty() ? QString() : " (" + shownText(cell.note) + ")";
    QString text =
        metrics.elidedText(start, Qt::ElideRight, std::max(0, width - metrics.horizontalAdvance(note + " ")));
    if (const qsizetype space = text.left(std::ssize(cell.text) - 2).lastIndexOf(u' '); space > 0)
        text = text.left(space) + " …";
    return text + note;
}

QVariant dataOfCell(const CellPreview& cell, const Thumbnail* thumbnail, int role) {
    using Kind = CellPreview::Kind;
    switch (role) {
    case Qt::DisplayRole:
        return textOfCell(cell, thumbnail);
    case Qt::ToolTipRole:
        if (cell.kind == Kind::Text && cell.text.empty())
            return QObject::tr("An empty string");
        if (cell.kind == Kind::Unreadable)
            return plainToolTip(shownText(cell.note));
        if (thumbnail && !thumbnail->image.isNull() && !cell.text.empty())
            return plainToolTip(textOfCell(cell, thumbnail) + u'\n' + thumbnail->description);
        return plainToolTip(textOfCell(cell, thumbnail));
    case Qt::DecorationRole:
        return thumbnail && !thumbnail->image.isNull() ? thumbnail->image : QVariant();
    case Qt::ForegroundRole:
        return colourOfCell(cell.kind, thumbnail && thumbnail->image.isNull());
    case Qt::BackgroundRole:
        return cell.kind == Kind::Missing ? QColor(128, 128, 128, 36) : QVariant();
    case Qt::FontRole: {
        QFont italic;
        italic.setItalic(true);
        return cell.kind == Kind::Missing ? italic : QVariant();
    }
    default:
        return {};
    }
}

} // namespace tg::ui
