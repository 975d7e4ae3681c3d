#include "ui/views/confusion/confusion_painter.h"

#include "ui/support/text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace tg::ui {
namespace {

constexpr int levelsOfEach = 127;

void writeFitted(QPainter& painter, const QRect& place, Qt::Alignment side, const QString& text) {
    painter.drawText(place, static_cast<int>(side | Qt::AlignVCenter),
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, place.width()));
}

/// Where headings would overlap, only every so many are written.
std::vector<int> labelledPlaces(const ConfusionLayout::Side& side, int needed, int multipleOf = 1) {
    const int every = qCeil(needed / side.step / multipleOf) * multipleOf;
    std::vector<int> places;
    for (int place = side.first() / every * every; place <= side.last(); place += every)
        places.push_back(place);
    return places;
}

} // namespace

int ConfusionPainter::levelOf(const Confusion::Cell& cell) const {
    const bool isRight = cell.truth == cell.predicted;
    const int64_t largest = isRight ? m_figures.largestRight : m_figures.commonest.front().count;
    const double strength = m_isByShare ? m_figures.shareOf(cell) / (isRight ? 1 : m_figures.worstShare)
                                        : static_cast<double>(cell.count) / static_cast<double>(largest);
    return isRight ? 1 + qRound(strength * (levelsOfEach - 1))
                   : 1 + levelsOfEach + qRound(std::sqrt(strength) * (levelsOfEach - 1));
}

QColor ConfusionPainter::colourOf(int level) const {
    const QColor base = m_palette.color(QPalette::Base);
    if (level == 0)
        return base;
    const bool isRight = level <= levelsOfEach;
    const float strength = static_cast<float>((level - 1) % levelsOfEach) / (levelsOfEach - 1);
    // A speck needs more colour to be seen than a large cell does.
    const float least = m_layout.showsCounts ? 0.06F : 0.3F;
    const float part = least + strength * ((isRight ? least + 0.3F : 1) - least);
    const QColor full =
        isRight ? m_palette.color(QPalette::Highlight) : QColor(isDark(m_palette) ? 0xff7a45 : 0xd03a12);
    return QColor::fromRgbF(std::lerp(base.redF(), full.redF(), part),
                            std::lerp(base.greenF(), full.greenF(), part),
                            std::lerp(base.blueF(), full.blueF(), part));
}

std::span<const Confusion::Cell> ConfusionPainter::cellsInSight(int row) const {
    const std::vector<Confusion::Cell>& cells = m_figures.counts.rows[row];
    // Where several share the first pixel, `first` is the last of them.
    const int first = m_layout.columns.first() - qCeil(1 / m_layout.columns.step);
    return {std::ranges::lower_bound(cells, first, {}, &Confusion::Cell::predicted),
            std::ranges::upper_bound(cells, m_layout.columns.last(), {}, &Confusion::Cell::predicted)};
}

QImage ConfusionPainter::colours() const {
    const QRect area = m_layout.cells();
    QImage image(area.size(), QImage::Format_Indexed8);
    QList<QRgb> table;
    for (int level = 0; level <= 2 * levelsOfEach; ++level)
        table << colourOf(level).rgb();
    image.setColorTable(table);
    image.fill(0);
    uchar* const levels = image.bits();
    const qsizetype stride = image.bytesPerLine();
    // The pixels of a place, at least two. Large cells leave one free between them.
    const auto spanOf = [](const ConfusionLayout::Side& side, int place) {
        const int begin = side.edge(place) - side.start;
        const int end = std::max(begin + 2, side.edge(place + 1) - side.start - (side.step >= 8 ? 1 : 0));
        return std::pair(std::max(0, begin), std::min(side.length, end));
    };
    const ConfusionLayout::Side& rows = m_layout.rows;
    for (int row = std::max(0, rows.first() - qCeil(1 / rows.step)); row <= rows.last(); ++row) {
        const auto [top, bottom] = spanOf(rows, row);
        for (const Confusion::Cell& cell : cellsInSight(row)) {
            const auto [left, right] = spanOf(m_layout.columns, cell.predicted);
            const auto level = static_cast<uchar>(levelOf(cell));
            for (int y = top; y < bottom; ++y) {
                for (int x = left; x < right; ++x)
                    levels[y * stride + x] = std::max(levels[y * stride + x], level);
            }
        }
    }
    return image.convertToFormat(QImage::Format_RGB32);
}

void ConfusionPainter::paintCells(QPainter& painter, const QImage& image) const {
    painter.setClipping(false);
    painter.drawImage(m_layout.cells().topLeft(), image);
    painter.setPen(m_palette.color(QPalette::Mid));
    painter.drawRect(m_layout.cells().adjusted(-1, -1, 0, 0));
    if (!m_layout.showsCounts)
        return;
    painter.setClipRect(m_layout.cells());
    for (int row = m_layout.rows.first(); row <= m_layout.rows.last(); ++row) {
        for (const Confusion::Cell& cell : cellsInSight(row)) {
            const QRect place = m_layout.rectOf({row, cell.predicted});
            const QString count = shownText(formatCount(cell.count));
            // A number that is cut off reads as another.
            if (!m_layout.cells().contains(painter.fontMetrics().boundingRect(place, Qt::AlignCenter, count)))
                continue;
            painter.setPen(qGray(colourOf(levelOf(cell)).rgb()) < 128 ? Qt::white : Qt::black);
            painter.drawText(place, Qt::AlignCenter, count);
        }
    }
}

void ConfusionPainter::paintRowHeadings(QPainter& painter, int pointed) const {
    const QRect area = m_layout.cells();
    const int height = painter.fontMetrics().height();
    for (const int row : labelledPlaces(m_layout.rows, height)) {
        const int top = m_layout.rectOf({row, 0}).center().y() - height / 2 + 1;
        if (top + height / 2 < area.top() || top + height / 2 > area.bottom())
            continue;
        painter.setPen(m_palette.color(row == pointed ? QPalette::Link : QPalette::WindowText));
        writeFitted(painter, {2, top, area.left() - 8, height}, Qt::AlignRight, m_figures.names[row]);
        const QRect recall(area.right(), top, m_layout.recallWidth, height);
        writeFitted(painter, recall, Qt::AlignRight, percentText(m_figures.counts.recall(row)));
        writeFitted(painter, {recall.right(), top, m_layout.supportWidth, height}, Qt::AlignRight,
                    shownText(formatCount(m_figures.counts.support[row])));
    }
}

void ConfusionPainter::paintColumnHeadings(QPainter& painter, int pointed) const {
    const QRect area = m_layout.cells();
    const int line = m_layout.line;
    const int height = painter.fontMetrics().height();
    const auto begin = [&](int column) {
        painter.setPen(m_palette.color(column == pointed ? QPalette::Link : QPalette::WindowText));
        const int middle = m_layout.rectOf({0, column}).center().x();
        return middle >= area.left() && middle <= area.right() ? std::optional(middle) : std::nullopt;
    };
    const int nameWidth = m_layout.areNamesTurned ? height : 1;
    for (const int column : labelledPlaces(m_layout.columns, nameWidth)) {
        const std::optional<int> middle = begin(column);
        if (middle && !m_layout.areNamesTurned) {
            writeFitted(painter, m_layout.rectOf({ConfusionSpot::any, column}), Qt::AlignHCenter,
                        m_figures.names[column]);
        } else if (middle) {
            painter.save();
            painter.translate(*middle, area.top() - 5);
            painter.rotate(-90);
            writeFitted(painter, {0, -height / 2, area.top() - line - 5, height}, Qt::AlignLeft,
                        m_figures.names[column]);
            painter.restore();
        }
    }
    // Only beneath a name, and clear of the word that begins the line.
    const int width = painter.fontMetrics().horizontalAdvance(u"88.8%"_qs) + 4;
    for (const int column :
         labelledPlaces(m_layout.columns, width, qCeil(nameWidth / m_layout.columns.step))) {
        if (const std::optional<int> middle = begin(column); middle && *middle - width / 2 > area.left() - 4)
            painter.drawText(QRect(*middle, area.bottom() + 2, 1, line), Qt::AlignCenter | Qt::TextDontClip,
                             percentText(m_figures.counts.precision(column)));
    }
}

void ConfusionPainter::paintHeadings(QPainter& painter, const ConfusionSpot& pointed) const {
    const QRect area = m_layout.cells();
    const int line = m_layout.line;
    painter.setClipping(false);
    painter.setPen(m_palette.color(QPalette::PlaceholderText));
    writeFitted(painter, {area.left(), 0, area.width(), line}, Qt::AlignHCenter,
                QObject::tr("Predicted class"));
    writeFitted(painter, {0, area.top() - line, area.left() - 6, line}, Qt::AlignRight,
                QObject::tr("True class"));
    const QRect recall(area.right(), area.top() - line, m_layout.recallWidth, line);
    writeFitted(painter, recall, Qt::AlignRight, QObject::tr("Recall"));
    writeFitted(painter, {recall.right(), recall.top(), m_layout.supportWidth, line}, Qt::AlignRight,
                QObject::tr("Support"));
    writeFitted(painter, {0, area.bottom() + 2, area.left() - 6, line}, Qt::AlignRight,
                QObject::tr("Precision"));
    paintRowHeadings(painter, pointed.truth);
    paintColumnHeadings(painter, pointed.predicted);
}

void ConfusionPainter::paintOutline(QPainter& painter, const ConfusionSpot& spot, const QPen& pen) const {
    const QRect area = m_layout.cells();
    QRect place = m_layout.rectOf(spot);
    QRect bounds = area;
    if (spot.truth == ConfusionSpot::any) {
        place.setBottom(area.bottom());
        bounds.setTop(place.top());
    } else if (spot.predicted == ConfusionSpot::any) {
        place.setRight(area.right());
        bounds.setLeft(place.left());
    }
    // A speck stays in sight inside its outline.
    const int margin = std::min(place.width(), place.height()) < 8 ? 3 : 0;
    painter.setClipRect(bounds.adjusted(-1, -1, 1, 1));
    painter.setPen(pen);
    painter.drawRect(place.adjusted(-margin, -margin, margin - 1, margin - 1));
}

} // namespace tg::ui
