#include "ui/views/table/column_header.h"

#include "ui/support/text.h"
#include "ui/views/table/figure_text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace tg::ui {
namespace {

constexpr int headerMargin = 5;
constexpr int arrowRoom = 13;

} // namespace

ColumnHeader::ColumnHeader(const CellModel& model) : QHeaderView(Qt::Horizontal), m_model(model) {
    setSectionsClickable(true);
}

QFont ColumnHeader::nameFont() const {
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    return bold;
}

QFont ColumnHeader::smallFont() const {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.88);
    return small;
}

int ColumnHeader::chartHeight() const {
    return fontMetrics().height() * 3 / 2;
}

int ColumnHeader::leastTypedWidth() const {
    return QFontMetrics(smallFont()).horizontalAdvance(tr("00.0 % missing")) + 2 * headerMargin + 2;
}

int ColumnHeader::widthFor(int64_t column) const {
    const QString name = m_model.heading(Qt::Horizontal, column).left(40);
    if (!m_model.hasTypedColumns())
        return fontMetrics().horizontalAdvance(name) + 16;
    const auto [values, rows] = m_model.typedColumnAt(column);
    const QString type = shownText(cellTypeName(*values, rows.size())).left(40);
    return 2 * headerMargin + 2 +
           std::max(QFontMetrics(nameFont()).horizontalAdvance(name) +
                        (m_model.listsSamples() ? arrowRoom : 0),
                    QFontMetrics(smallFont()).horizontalAdvance(type));
}

/// Qt would measure every section.
QSize ColumnHeader::sizeHint() const {
    const int typed =
        m_model.hasTypedColumns() ? 2 * QFontMetrics(smallFont()).height() + chartHeight() + 4 : 0;
    return {0, fontMetrics().height() + 7 + typed};
}

void ColumnHeader::paintSection(QPainter* painter, const QRect& rect, int section) const {
    if (!m_model.hasTypedColumns())
        return QHeaderView::paintSection(painter, rect, section);
    const int64_t column = m_model.window().column + section;
    const ColumnRows subject = m_model.typedColumnAt(column);
    painter->fillRect(rect, palette().button());
    painter->fillRect(rect.right(), rect.top(), 1, rect.height(), QColor(128, 128, 128, 90));
    painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(128, 128, 128, 130));

    QRect line = rect.adjusted(headerMargin, 3, -headerMargin, 0);
    const QColor plain = palette().color(QPalette::ButtonText);
    const QColor quiet = palette().color(QPalette::PlaceholderText);
    const auto write = [&](const QString& text, const QFont& font, const QColor& colour,
                           Qt::TextElideMode mode) {
        const QFontMetrics metrics(font);
        line.setHeight(metrics.height());
        painter->setFont(font);
        painter->setPen(colour);
        painter->drawText(line, Qt::TextSingleLine, metrics.elidedText(text, mode, line.width()));
        line.translate(0, line.height());
    };
    const int arrow = column == m_model.sorting().column ? arrowRoom : 0;
    if (arrow > 0)
        paintArrow(*painter, {line.right() - 4.0, line.top() + fontMetrics().height() / 2.0});
    line.adjust(0, 0, -arrow, 0);
    write(m_model.heading(Qt::Horizontal, column), nameFont(), plain, Qt::ElideMiddle);
    line.adjust(0, 0, arrow, 0);
    const Result<ColumnFigures>* figures = m_model.figuresAt(column);
    const bool isKnown = figures && *figures;
    QString type = shownText(cellTypeName(*subject.column, subject.rows.size()));
    if (isKnown && (*figures)->distinct && !(*figures)->bars.empty() &&
        subject.column->dtype != DType::Bool) {
        const QString longer = type + ", " + distinctOf(**figures);
        type = QFontMetrics(smallFont()).horizontalAdvance(longer) <= line.width() ? longer : type;
    }
    write(type, smallFont(), quiet, Qt::ElideRight);
    const QRect chart(line.left(), line.top() + 2, line.width(), chartHeight());
    line.moveTop(chart.bottom() + 3);
    if (figures && !isKnown)
        write(tr("⚠ not read"), smallFont(), errorColour(palette()), Qt::ElideRight);
    if (!isKnown)
        return;
    const ColumnFigures& known = **figures;
    paintChart(*painter, chart, known, known.rows < subject.count());
    const bool isWhole =
        known.missing == 0 && (!known.statistics || known.statistics->nan + known.statistics->inf == 0);
    write(missingShareOf(known, subject.column->dtype), smallFont(), isWhole ? quiet : plain, Qt::ElideRight);
}

void ColumnHeader::paintArrow(QPainter& painter, QPointF centre) const {
    const double tip = m_model.sorting().isDescending ? 3 : -3;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(palette().color(QPalette::ButtonText));
    painter.drawPolygon(
        QPolygonF({centre + QPointF(0, tip), centre - QPointF(4.5, tip), centre - QPointF(-4.5, tip)}));
    painter.restore();
}

void ColumnHeader::paintChart(QPainter& painter, const QRect& place, const ColumnFigures& figures,
                              bool isSample) const {
    QColor colour = palette().color(QPalette::Link);
    colour.setAlpha(isSample ? 90 : 200);
    int64_t most = 1;
    for (const ColumnFigures::Bar& bar : figures.bars)
        most = std::max(most, bar.count);
    const auto count = static_cast<int>(figures.bars.size());
    // The bins of a histogram touch, and the bars of classes stand apart.
    const double pitch = std::min(place.width() / std::max(1.0, 1.0 * count), figures.distinct ? 22.0 : 12.0);
    const int space = figures.distinct ? (pitch < 7 ? 1 : 3) : 0;
    for (int bar = 0; bar < count; ++bar) {
        // One value among a million still shows.
        const double share = static_cast<double>(figures.bars[bar].count) / static_cast<double>(most);
        const auto height = static_cast<int>(std::ceil(share * place.height()));
        const auto left = static_cast<int>(bar * pitch);
        painter.fillRect(place.left() + left, place.bottom() + 1 - height,
                         std::max(1, static_cast<int>((bar + 1) * pitch) - left - space), height, colour);
    }
    if (figures.bars.empty() && figures.distinct) {
        painter.setPen(palette().color(QPalette::PlaceholderText));
        painter.drawText(
            place, Qt::AlignBottom | Qt::TextSingleLine,
            painter.fontMetrics().elidedText(distinctOf(figures), Qt::ElideRight, place.width()));
    }
    if (isSample) {
        QFont italic = smallFont();
        italic.setItalic(true);
        painter.setFont(italic);
        painter.setPen(palette().color(QPalette::ButtonText));
        painter.drawText(place.translated(0, -3), Qt::AlignRight | Qt::AlignTop, tr("sample"));
    }
}

} // namespace tg::ui
