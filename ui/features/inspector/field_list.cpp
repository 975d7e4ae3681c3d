#include "ui/features/inspector/field_list.h"

#include "ui/widgets/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QMimeData>
#include <QRegularExpression>
#include <QTextTable>
#include <QtMath>

namespace tg::ui {
namespace {

constexpr QChar zeroWidthSpace(0x200b);
constexpr int cellPadding = 2;

/// Cut short if it is long, and with a chance to wrap after each dot, slash or underscore of a name. A
/// decimal point has none, as a number that is broken over two lines reads as two.
QString wrappable(QString text) {
    static const QRegularExpression joint(uR"(([_/]+|(?<![0-9])\.+|\.(?![0-9])))"_qs);
    constexpr qsizetype longest = 600;
    if (text.size() > longest)
        text = text.left(longest) + "…";
    return text.replace(zeroWidthSpace, u"\\u200b"_qs).replace(joint, "\\1" + QString(zeroWidthSpace));
}

int widestWord(const QString& text, const QFontMetrics& metrics) {
    static const QRegularExpression gap(u"[\\s\u200b]"_qs);
    int widest = 0;
    for (const QString& word : wrappable(text).split(gap))
        widest = std::max(widest, metrics.horizontalAdvance(word));
    return widest;
}

} // namespace

FieldList::FieldList() {
    setOpenLinks(false);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    viewport()->setAutoFillBackground(false);
    document()->setDocumentMargin(0);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            &QWidget::updateGeometry);
}

void FieldList::setFields(const Fields& fields) {
    if (std::exchange(m_fields, fields) != fields)
        layOut();
}

QString FieldList::text() const {
    QString lines;
    for (const Field& field : m_fields)
        lines += field.key + (field.key.isEmpty() ? "" : "\t") +
                 (field.value.isEmpty() ? field.link : field.value) + u'\n';
    return lines;
}

const Field* FieldList::fieldAt(const QPoint& point) const {
    const QTextCursor cursor = cursorForPosition(point);
    const int row = cursor.currentTable() ? cursor.currentTable()->cellAt(cursor).row() : -1;
    const qsizetype place = m_fieldOfRow.value(row, m_fields.size());
    return place < m_fields.size() ? &m_fields[place] : nullptr;
}

QSize FieldList::sizeHint() const {
    return {0, qCeil(document()->size().height())};
}

QMimeData* FieldList::createMimeDataFromSelection() const {
    const std::unique_ptr<QMimeData> selected(QTextBrowser::createMimeDataFromSelection());
    auto* plain = new QMimeData;
    QString text = selected->text().remove(zeroWidthSpace);
    // Whole cells come as a table, between empty lines.
    plain->setText(textCursor().hasComplexSelection() ? text.trimmed() : text);
    return plain;
}

void FieldList::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    layOut();
}

void FieldList::showEvent(QShowEvent* event) {
    QTextBrowser::showEvent(event);
    layOut();
}

void FieldList::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
        layOut();
}

QString FieldList::valueMarkup(const Field& field) const {
    QString markup = wrappable(field.value).toHtmlEscaped();
    if (field.style == Field::Style::Title)
        markup = "<b>" + markup + "</b>";
    if (field.style == Field::Style::Error)
        markup = u"<span style='color:%1'>%2</span>"_qs.arg(errorColour(palette()).name(), markup);
    if (field.target.isEmpty())
        return markup;
    return markup + (markup.isEmpty() ? "" : "  ") +
           u"<a href='%1' style='color:%2'>%3</a>"_qs.arg(field.target, palette().link().color().name(),
                                                          field.link.toHtmlEscaped());
}

void FieldList::layOut() {
    if (!isVisible())
        return;
    const QFontMetrics metrics = fontMetrics();
    const int gap = 2 * cellPadding + metrics.averageCharWidth();
    const int room = viewport()->width();
    // Short keys share one width, so that the values of all sections line up.
    int keyRoom = metrics.horizontalAdvance(u"missing"_qs) + gap;
    for (const Field& field : std::as_const(m_fields)) {
        if (const int needed = metrics.horizontalAdvance(field.key) + gap; needed <= room * 9 / 20)
            keyRoom = std::max(keyRoom, needed);
    }
    const int valueRoom = room - keyRoom - 2 * cellPadding;
    const QString quiet = palette().color(QPalette::PlaceholderText).name();
    QString markup =
        u"<table width='100%' cellspacing='0' cellpadding='%1' style='white-space:pre-wrap'>"_qs.arg(
            cellPadding);
    m_fieldOfRow.clear();
    for (qsizetype place = 0; const Field& field : std::as_const(m_fields)) {
        const auto addRow = [&](const QString& cells) {
            markup += "<tr>" + cells + "</tr>";
            m_fieldOfRow << place;
        };
        const QString key = wrappable(field.key).toHtmlEscaped();
        if (key.isEmpty()) {
            addRow("<td colspan='2'>" + valueMarkup(field) + "</td>");
        } else if (metrics.horizontalAdvance(field.key) + gap <= keyRoom &&
                   widestWord(field.value, metrics) < valueRoom) {
            addRow(u"<td width='%1' style='color:%2'>%3</td><td>%4</td>"_qs.arg(
                QString::number(keyRoom - 2 * cellPadding), quiet, key, valueMarkup(field)));
        } else {
            addRow(u"<td colspan='2' style='color:%1; padding-bottom:0'>%2</td>"_qs.arg(quiet, key));
            addRow("<td colspan='2' style='padding-left:10px; padding-top:0'>" + valueMarkup(field) +
                   "</td>");
        }
        ++place;
    }
    // Setting the same text again would drop the user's selection.
    if (markup += "</table>"; std::exchange(m_markup, markup) == markup)
        return;
    setHtml(markup);
    updateGeometry();
}

} // namespace tg::ui
