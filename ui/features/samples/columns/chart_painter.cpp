#include "ui/features/samples/columns/chart_painter.h"

#include "ui/support/text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace tg::ui {
namespace {

constexpr int chartGap = 7;

QFont smallChartFont(QFont font) {
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * 0.85);
    return font;
}

int64_t tallestOf(const ColumnBins& bins) {
    return std::max<int64_t>(1, std::ranges::max_element(bins.bars, {}, &ColumnBins::Bar::count)->count);
}

/// A power of ten that gives a shape to shown samples that would otherwise be a flat line.
int64_t magnificationOf(const ColumnChart& chart) {
    const int64_t all = tallestOf(*chart.bins);
    const int64_t shown = std::ranges::max(chart.shown);
    int64_t factor = 1;
    while (shown > 0 && shown * 50 < all && shown * factor * 10 <= all)
        factor *= 10;
    return factor;
}

QColor withAlpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

} // namespace

QString describeBar(const ColumnChart& chart, int bar) {
    const ColumnBins::Bar& own = chart.bins->bars[bar];
    const QString all = shownText(formatCount(own.count));
    return QString::fromStdString(own.name) + u": "_qs +
           (chart.shown[bar] == own.count
                ? all
                : QObject::tr("%1 of %2").arg(shownText(formatCount(chart.shown[bar])), all));
}

int ChartPainter::heightFor(const QFont& font) {
    return 3 * QFontMetrics(font).height() + QFontMetrics(smallChartFont(font)).height() + 2 + chartGap;
}

ChartPainter::ChartPainter(const QRect& place, const QFont& font, const QPalette& palette)
    : m_font(font), m_small(smallChartFont(font)), m_palette(palette) {
    const int line = QFontMetrics(font).height();
    m_title = {place.left() + 3, place.top() + 2, place.width() - 8, line};
    m_bars = {m_title.left(), m_title.bottom() + 1, m_title.width(), 2 * line + 2};
    m_names = {m_title.left(), m_bars.bottom() + 1, m_title.width(), QFontMetrics(m_small).height()};
}

QRect ChartPainter::slotOf(const ColumnBins& bins, int bar) const {
    QRect room = m_bars;
    auto count = static_cast<int>(bins.bars.size());
    // Missing values lie off the axis.
    if (bins.isRange && bins.hasMissing()) {
        const int width = QFontMetrics(m_small).horizontalAdvance(u"missing"_qs) + 4;
        if (bar == --count)
            return room.adjusted(room.width() - width, 0, 0, 0);
        room.setWidth(room.width() - width - 6);
    }
    const int left = room.width() * bar / count;
    return {room.left() + left, room.top(), room.width() * (bar + 1) / count - left, room.height()};
}

int ChartPainter::barAt(const ColumnBins& bins, int x) const {
    int bar = 0;
    while (bar + 1 < std::ssize(bins.bars) && slotOf(bins, bar + 1).left() <= x)
        ++bar;
    return bar;
}

void ChartPainter::paint(QPainter& painter, const QString& name, const ColumnChart& chart,
                         const Marks& marks) const {
    const bool hasBars = chart.bins && !chart.bins->bars.empty();
    const int64_t factor = hasBars && !marks.isFiltering ? magnificationOf(chart) : 1;
    paintTitle(painter, name,
               marks.note.isEmpty() && factor > 1
                   ? QObject::tr("blue bars magnified %1 times").arg(shownText(formatCount(factor)))
                   : marks.note,
               marks);
    if (hasBars) {
        paintBars(painter, chart, marks, factor);
        paintNames(painter, *chart.bins);
    }
    if (marks.hasFocus) {
        painter.setPen(m_palette.color(QPalette::Highlight));
        painter.drawRect(m_title.united(m_names).adjusted(-3, -2, 2, 1));
    }
}

void ChartPainter::paintTitle(QPainter& painter, const QString& name, const QString& note,
                              const Marks& marks) const {
    QFont font = m_font;
    font.setBold(marks.isFiltering);
    const QFontMetrics metrics(font);
    const QFontMetrics small(m_small);
    const int nameWidth =
        std::min(metrics.horizontalAdvance(name) + 1,
                 std::max(m_title.width() / 4, m_title.width() - small.horizontalAdvance(note) - 8));
    painter.setFont(font);
    painter.setPen(m_palette.color(marks.isFiltering ? QPalette::Link : QPalette::WindowText));
    painter.drawText(m_title, Qt::AlignVCenter, metrics.elidedText(name, Qt::ElideMiddle, nameWidth));
    painter.setFont(m_small);
    painter.setPen(marks.isNoteError ? errorColour(m_palette) : m_palette.color(QPalette::PlaceholderText));
    painter.drawText(m_title, Qt::AlignVCenter | Qt::AlignRight,
                     small.elidedText(note, Qt::ElideMiddle, m_title.width() - nameWidth - 6));
}

void ChartPainter::paintBars(QPainter& painter, const ColumnChart& chart, const Marks& marks,
                             int64_t magnification) const {
    const ColumnBins& bins = *chart.bins;
    const auto tallest = static_cast<double>(tallestOf(bins));
    // Never quite flat, and along an axis by the square root, so that a long tail shows beside a peak.
    const auto barIn = [&](QRect slot, int64_t count) {
        const double share = std::pow(static_cast<double>(count) / tallest, bins.isRange ? 0.5 : 1);
        slot.setTop(slot.bottom() + 1 - (count == 0 ? 0 : 2 + qRound(share * (slot.height() - 4))));
        return slot;
    };
    const QColor strong = m_palette.color(QPalette::Highlight);
    const QColor text = m_palette.color(QPalette::WindowText);
    for (int bar = 0; bar < std::ssize(bins.bars); ++bar) {
        const QRect slot = slotOf(bins, bar);
        if ((marks.chosen >> bar & 1) != 0)
            painter.fillRect(slot.adjusted(0, 0, 0, m_names.height()), withAlpha(strong, 56));
        if (bar == marks.hovered)
            painter.fillRect(slot, withAlpha(text, 24));
        const int gap = bins.isRange ? 0 : 1;
        const QRect room = slot.adjusted(gap, 0, -1 - gap, 0);
        const int inset = magnification > 1 ? room.width() / 4 : 0;
        painter.fillRect(barIn(room, bins.bars[bar].count), withAlpha(text, 56));
        painter.fillRect(barIn(room.adjusted(inset, 0, -inset, 0), chart.shown[bar] * magnification), strong);
        painter.fillRect(QRect(slot.left(), slot.bottom() + 1, slot.width(), 1), withAlpha(text, 70));
        if (bar == marks.cursor) {
            painter.setPen(QPen(text, 1, Qt::DotLine));
            painter.drawRect(slot.adjusted(0, 0, -1, 0));
        }
    }
}

void ChartPainter::paintNames(QPainter& painter, const ColumnBins& bins) const {
    const QFontMetrics metrics(m_small);
    painter.setFont(m_small);
    painter.setPen(m_palette.color(QPalette::PlaceholderText));
    const auto write = [&](const QRect& above, Qt::Alignment side, const std::string& text) {
        // Without its exponent, a number reads as another.
        const bool isNumber = text.find_first_not_of("0123456789.+-e") == text.npos;
        painter.drawText(QRect(above.left(), m_names.top() + 1, above.width(), m_names.height()),
                         static_cast<int>(side) | Qt::TextDontClip,
                         metrics.elidedText(QString::fromStdString(text),
                                            isNumber ? Qt::ElideMiddle : Qt::ElideRight, above.width() - 2));
    };
    const auto count = static_cast<int>(bins.bars.size());
    const int onAxis = !bins.isRange ? 0 : bins.hasMissing() ? count - 1 : count;
    for (int bar = onAxis; bar < count; ++bar)
        write(slotOf(bins, bar), Qt::AlignHCenter, bins.bars[bar].name);
    if (!bins.isRange)
        return;
    const QRect axis = slotOf(bins, 0).united(slotOf(bins, onAxis - 1));
    write(axis.adjusted(0, 0, -axis.width() / 2, 0), Qt::AlignLeft, bins.lowEnd);
    write(axis.adjusted(axis.width() / 2, 0, 0, 0), Qt::AlignRight, bins.highEnd);
}

void ChartPainter::paintMessage(QPainter& painter, const QString& text, bool isError) const {
    painter.setFont(m_small);
    painter.setPen(isError ? errorColour(m_palette) : m_palette.color(QPalette::PlaceholderText));
    painter.drawText(m_bars.united(m_names), Qt::TextWordWrap, text);
}

} // namespace tg::ui
