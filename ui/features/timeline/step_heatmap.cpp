#include "ui/features/timeline/step_heatmap.h"

#include "ui/features/timeline/shade_palette.h"
#include "ui/support/text.h"
#include "ui/widgets/plot/line_canvas.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

#include <algorithm>

namespace tg::ui {
namespace {

/// In pixels: what an alarming cell takes at the least, and what a click may miss it by.
constexpr double smallestMark = 3;

} // namespace

StepHeatmap::StepHeatmap() {
    setObjectName("timelineHeatmap");
    setAccessibleName(tr("Tensors by steps"));
    setFrameShape(QFrame::NoFrame);
    setMinimumSize(240, 100);
    viewport()->setMouseTracking(true);
}

void StepHeatmap::setFrame(TimelineFramePtr frame) {
    if (frame == m_frame)
        return;
    const QScrollBar& across = *horizontalScrollBar();
    const bool followsNewest = across.maximum() > 0 && across.value() == across.maximum();
    m_frame = std::move(frame);
    m_zoom = m_frame ? m_zoom : 1;
    m_namesWidth = 4 * fontMetrics().height();
    for (int64_t line = 0; m_frame && line < m_frame->shades.rows; line += 1 + m_frame->shades.rows / 200)
        m_namesWidth =
            std::max(m_namesWidth, fontMetrics().horizontalAdvance(shownText(m_frame->rowAt(line).title())));
    layOut();
    if (followsNewest)
        horizontalScrollBar()->setValue(across.maximum());
    findCurrent();
}

void StepHeatmap::select(const std::string& name, const std::string& file) {
    m_name = name;
    m_file = file.empty() ? m_file : file;
    findCurrent();
    reveal();
}

void StepHeatmap::findCurrent() {
    m_current.reset();
    if (hasCells())
        m_current = {m_frame->lineOf(m_name).value_or(0),
                     m_frame->stepOf(m_file).value_or(m_frame->shades.steps - 1)};
    viewport()->update();
    Q_EMIT selectionChanged();
}

std::vector<int64_t> StepHeatmap::selectedLines() const {
    std::vector<int64_t> lines;
    if (!m_current)
        return lines;
    for (const std::string& name : m_pinned) {
        if (const std::optional<int64_t> line = m_frame->lineOf(name))
            lines.push_back(*line);
    }
    if (std::ranges::count(lines, m_current->line) == 0)
        lines.push_back(m_current->line);
    return lines;
}

void StepHeatmap::moveTo(const TimelineSpot& spot) {
    select(m_frame->rowAt(std::clamp<int64_t>(spot.line, 0, m_frame->shades.rows - 1)).name,
           m_frame->table.steps[std::clamp<int64_t>(spot.step, 0, m_frame->shades.steps - 1)].file);
}

void StepHeatmap::togglePin() {
    constexpr size_t mostPinned = 9;
    const std::string& name = m_frame->rowAt(m_current->line).name;
    if (std::erase(m_pinned, name) == 0)
        m_pinned.push_back(name);
    if (m_pinned.size() > mostPinned)
        m_pinned.erase(m_pinned.begin());
    findCurrent();
}

void StepHeatmap::layOut() {
    const int line = fontMetrics().height();
    const int left = std::min(m_namesWidth + 22, viewport()->width() * 2 / 5);
    m_grid = viewport()->rect().adjusted(left, line + 6, -8, -line - 6);
    m_grid.setSize(m_grid.size().expandedTo({1, 1}));
    const int rows = hasCells() ? static_cast<int>(m_frame->shades.rows) : 0;
    const int steps = hasCells() ? static_cast<int>(m_frame->shades.steps) : 0;
    // Each axis zooms until a cell has room for its figure.
    const int fewestRows = std::clamp(m_grid.height() / (line + 2), 1, std::max(rows, 1));
    const int fewestSteps = std::clamp(m_grid.width() / (4 * line), 1, std::max(steps, 1));
    m_mostZoom = std::max({1.0, 1.0 * rows / fewestRows, 1.0 * steps / fewestSteps});
    const auto fit = [&](QScrollBar& bar, int count, int fewest) {
        const int page = std::max(fewest, qRound(count / m_zoom));
        bar.setPageStep(page);
        bar.setSingleStep(1 + page / 30);
        bar.setRange(0, std::max(0, count - page));
    };
    fit(*verticalScrollBar(), rows, fewestRows);
    fit(*horizontalScrollBar(), steps, fewestSteps);
    viewport()->update();
}

CellRect StepHeatmap::inSight() const {
    return {verticalScrollBar()->value(), horizontalScrollBar()->value(), verticalScrollBar()->pageStep(),
            horizontalScrollBar()->pageStep()};
}

QRectF StepHeatmap::rectOf(const TimelineSpot& spot) const {
    const CellRect part = inSight();
    const QSizeF size(m_grid.width() / static_cast<double>(part.columns),
                      m_grid.height() / static_cast<double>(part.rows));
    return {QPointF(m_grid.left() + static_cast<double>(spot.step - part.column) * size.width(),
                    m_grid.top() + static_cast<double>(spot.line - part.row) * size.height()),
            size};
}

std::optional<TimelineSpot> StepHeatmap::spotAt(QPointF point) const {
    if (!m_current || point.y() < m_grid.top() || point.y() >= m_grid.bottom() + 1 ||
        point.x() >= m_grid.right() + 1)
        return std::nullopt;
    const CellRect part = inSight();
    const QSizeF size = rectOf({}).size();
    const auto under = [&](QPointF at) {
        return TimelineSpot{
            part.row + std::clamp<int64_t>(qFloor((at.y() - m_grid.top()) / size.height()), 0, part.rows - 1),
            part.column +
                std::clamp<int64_t>(qFloor((at.x() - m_grid.left()) / size.width()), 0, part.columns - 1)};
    };
    TimelineSpot worst = under(point);
    if (point.x() < m_grid.left())
        return TimelineSpot{worst.line, m_current->step};
    const QPointF reach(size.width() < smallestMark ? smallestMark / 2 : 0,
                        size.height() < smallestMark ? smallestMark / 2 : 0);
    const TimelineSpot first = under(point - reach);
    const TimelineSpot last = under(point + reach);
    for (int64_t step = first.step; step <= last.step; ++step) {
        for (int64_t line = first.line; line <= last.line; ++line) {
            if (m_frame->shades.at(line, step) > m_frame->shades.at(worst.line, worst.step))
                worst = {line, step};
        }
    }
    return worst;
}

void StepHeatmap::reveal() {
    const auto bringIn = [](QScrollBar& bar, int64_t position) {
        const auto at = static_cast<int>(position);
        bar.setValue(std::clamp(bar.value(), at - bar.pageStep() + 1, at));
    };
    if (m_current) {
        bringIn(*verticalScrollBar(), m_current->line);
        bringIn(*horizontalScrollBar(), m_current->step);
    }
}

void StepHeatmap::zoom(double factor) {
    if (m_current)
        zoomAbout(factor, *m_current);
    reveal();
}

void StepHeatmap::zoomAbout(double factor, const TimelineSpot& anchor) {
    const CellRect before = inSight();
    m_zoom = std::clamp(m_zoom * factor, 1.0, m_mostZoom);
    layOut();
    const CellRect after = inSight();
    verticalScrollBar()->setValue(
        static_cast<int>(anchor.line - (anchor.line - before.row) * after.rows / before.rows));
    horizontalScrollBar()->setValue(
        static_cast<int>(anchor.step - (anchor.step - before.column) * after.columns / before.columns));
}

void StepHeatmap::resizeEvent(QResizeEvent*) {
    layOut();
}

void StepHeatmap::keyPressEvent(QKeyEvent* event) {
    if (!m_current || event->modifiers().testFlag(Qt::AltModifier))
        return event->ignore();
    const auto [line, step] = *m_current;
    const int64_t page = std::max<int64_t>(inSight().rows / 4, 1);
    const int64_t stride = event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1;
    // clang-format off
    switch (event->key()) {
    case Qt::Key_Left: return moveTo({line, step - stride});
    case Qt::Key_Right: return moveTo({line, step + stride});
    case Qt::Key_Up: return moveTo({line - stride, step});
    case Qt::Key_Down: return moveTo({line + stride, step});
    case Qt::Key_PageUp: return moveTo({line - page, step});
    case Qt::Key_PageDown: return moveTo({line + page, step});
    case Qt::Key_Home: return moveTo({line, 0});
    case Qt::Key_End: return moveTo({line, INT64_MAX});
    case Qt::Key_Space: return togglePin();
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(2);
    case Qt::Key_Minus: return zoom(0.5);
    case Qt::Key_0: return zoom(0);
    case Qt::Key_Return:
    case Qt::Key_Enter: Q_EMIT activated({line, step}); return;
    default: event->ignore();
    }
    // clang-format on
}

void StepHeatmap::mousePressEvent(QMouseEvent* event) {
    const std::optional<TimelineSpot> spot = spotAt(event->position());
    if (!spot || event->button() != Qt::LeftButton)
        return;
    const bool adds = event->modifiers().testFlag(Qt::ControlModifier);
    // As in a list, the first Ctrl+click keeps what was selected.
    if (adds && m_pinned.empty() && spot->line != m_current->line)
        togglePin();
    if (!adds)
        m_pinned.clear();
    moveTo(*spot);
    if (adds)
        togglePin();
    else
        Q_EMIT activated(*spot);
}

void StepHeatmap::mouseMoveEvent(QMouseEvent* event) {
    Q_EMIT hovered(spotAt(event->position()));
}

void StepHeatmap::wheelEvent(QWheelEvent* event) {
    const std::optional<TimelineSpot> spot = spotAt(event->position());
    if (spot && event->modifiers().testFlag(Qt::ControlModifier))
        zoomAbout(std::pow(2.0, event->angleDelta().y() / 240.0), *spot);
    else
        QAbstractScrollArea::wheelEvent(event);
}

bool StepHeatmap::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave)
        Q_EMIT hovered(std::nullopt);
    return QAbstractScrollArea::viewportEvent(event);
}

void StepHeatmap::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    if (hasFocus()) {
        painter.setPen(palette().color(QPalette::Highlight));
        painter.drawRect(viewport()->rect().adjusted(0, 0, -1, -1));
    }
    if (!m_current)
        return;
    const ShadePalette colours(*m_frame, palette());
    colours.drawLegend(painter, {8, 2, viewport()->width() - 12, fontMetrics().height() + 2});
    drawCells(painter, colours);
    drawFigures(painter, colours);
    drawSteps(painter);
    if (inSight().contains(m_current->line, m_current->step)) {
        const QRectF cell = rectOf(*m_current);
        QRectF outline(QPointF(), cell.size().expandedTo({7, 7}));
        outline.moveCenter(cell.center());
        drawOutline(painter, outline.toRect(), Qt::white);
    }
    drawNames(painter);
}

void StepHeatmap::drawCells(QPainter& painter, const ShadePalette& colours) const {
    const CellRect part = inSight();
    const auto height = static_cast<int>(std::min<int64_t>(part.rows, m_grid.height()));
    const auto width = static_cast<int>(std::min<int64_t>(part.columns, m_grid.width()));
    const std::vector<Shade> shades = m_frame->shades.pooled(part, height, width);
    QImage image(width, height, QImage::Format_RGB32);
    std::ranges::transform(shades, reinterpret_cast<QRgb*>(image.bits()),
                           [&](Shade shade) { return colours.colourOf(shade); });
    painter.drawImage(m_grid, image);

    const QSizeF unit(1.0 * m_grid.width() / width, 1.0 * m_grid.height() / height);
    std::vector<std::pair<Shade, QRectF>> marks;
    for (int y = 0; y < height; ++y) {
        const Shade* line = &shades[static_cast<size_t>(y) * width];
        for (int x = 0, end = 0; x < width; x = end) {
            while (end < width && line[end] == line[x])
                ++end;
            const bool isAlarming = colours.isAlarming(line[x]);
            if (!isAlarming && line[x] != shade::gap && line[x] != shade::pending)
                continue;
            const QRectF run(m_grid.left() + x * unit.width(), m_grid.top() + y * unit.height(),
                             (end - x) * unit.width(), unit.height());
            QRectF mark(QPointF(), run.size().expandedTo(QSizeF(smallestMark, smallestMark) * isAlarming));
            mark.moveCenter(run.center());
            marks.emplace_back(line[x], mark);
        }
    }
    std::ranges::sort(marks, {}, &std::pair<Shade, QRectF>::first);
    for (const auto& [shade, mark] : marks) {
        painter.fillRect(mark, QColor(colours.colourOf(shade)));
        painter.fillRect(mark, colours.patternOf(shade));
    }
}

void StepHeatmap::drawFigures(QPainter& painter, const ShadePalette& colours) const {
    const CellRect part = inSight();
    const QSizeF size = rectOf({}).size();
    if (size.height() < fontMetrics().height() || size.width() < fontMetrics().horizontalAdvance("NaN") + 4)
        return;
    const bool isCount = m_frame->measure == Measure::BadValues;
    const bool hasRoomForAll = size.width() >= fontMetrics().horizontalAdvance("0.000000") + 4;
    for (int64_t line = part.row; line < part.row + part.rows; ++line) {
        for (int64_t step = part.column; step < part.column + part.columns; ++step) {
            const Shade shade = m_frame->shades.at(line, step);
            const double value = m_frame->rowAt(line).cells[step].valueOf(m_frame->measure);
            QString text;
            if (shade >= shade::inf)
                text = shade == shade::nan ? "NaN" : "Inf";
            else if (isCount ? value > 0 : hasRoomForAll && !std::isnan(value))
                text = QString::number(value, 'g', isCount ? 17 : 3);
            painter.setPen(qGray(colours.colourOf(shade)) > 110 ? Qt::black : Qt::white);
            if (fontMetrics().horizontalAdvance(text) + 2 <= size.width())
                painter.drawText(rectOf({line, step}), Qt::AlignCenter, text);
        }
    }
}

void StepHeatmap::drawNames(QPainter& painter) const {
    const CellRect part = inSight();
    const double pitch = rectOf({}).height();
    // Slightly smaller letters are better than leaving every other name out.
    QFont letters = font();
    if (pitch >= 9 && pitch < fontMetrics().height() - 2)
        letters.setPixelSize(std::min(qFloor(pitch), fontInfo().pixelSize()));
    painter.setFont(letters);
    const int height = pitch >= 9 ? std::min(qFloor(pitch), fontMetrics().height()) : fontMetrics().height();
    const auto placeOf = [&](int64_t line) {
        return QRectF(2, rectOf({line, 0}).center().y() - height / 2.0, m_grid.left() - 8, height);
    };
    const auto write = [&](int64_t line, int64_t beside, QPalette::ColorRole colour) {
        const QRectF place = placeOf(beside).adjusted(10, 0, -2, 0);
        painter.setPen(palette().color(colour));
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                         painter.fontMetrics().elidedText(shownText(m_frame->rowAt(line).title()),
                                                          Qt::ElideMiddle, qFloor(place.width())));
        painter.fillRect(QRectF(m_grid.left() - 5, placeOf(line).center().y(), 4, 1),
                         palette().placeholderText());
    };
    const std::vector<int64_t> selected = selectedLines();
    const int64_t end = part.row + part.rows;
    const int64_t every = qCeil(height / pitch);
    // Of the rows that share a name's room, the one in the headline, or else the largest: every third might
    // be a bias, or a step counter.
    const auto rankOf = [&, &onset = m_frame->report.onset](int64_t line) {
        return std::pair(onset && onset->rows.front() == m_frame->rows[line],
                         m_frame->rowAt(line).cells.back().count);
    };
    for (int64_t first = part.row; first < end; first += every) {
        int64_t largest = first;
        for (int64_t line = first + 1; line < std::min(first + every, end); ++line) {
            if (rankOf(line) > rankOf(largest))
                largest = line;
        }
        const int64_t middle = first + (every - 1) / 2;
        const auto isInTheWay = [&](int64_t other) { return placeOf(other).intersects(placeOf(middle)); };
        if (middle < end && std::ranges::none_of(selected, isInTheWay))
            write(largest, middle, QPalette::Text);
    }
    for (int curve = 0; const int64_t line : selected) {
        const QColor colour = LineCanvas::colourOfLine(curve++);
        if (line < part.row || line >= part.row + part.rows)
            continue;
        const bool isCurrent = line == m_current->line;
        painter.fillRect(placeOf(line), isCurrent ? palette().highlight() : palette().base());
        painter.fillRect(placeOf(line).adjusted(0, 0, 6 - placeOf(line).width(), 0), colour);
        write(line, line, isCurrent ? QPalette::HighlightedText : QPalette::Text);
    }
}

void StepHeatmap::drawSteps(QPainter& painter) const {
    const CellRect part = inSight();
    const auto& steps = m_frame->table.steps;
    const int width = fontMetrics().horizontalAdvance(QString::number(steps.back().number)) + 16;
    const QRectF band(0, m_grid.bottom() + 4, m_grid.left() - 8 - width / 2.0, fontMetrics().height());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(band, Qt::AlignRight, tr("step"));
    painter.setPen(palette().color(QPalette::Text));
    int64_t every = 1;
    for (int times = 0; static_cast<double>(every) * rectOf({}).width() < width; ++times)
        every = times % 3 == 1 ? every / 2 * 5 : every * 2; // 1, 2, 5, 10 and so on.
    for (int64_t step = divideUp(part.column, every) * every; step < part.column + part.columns;
         step += every) {
        const double x = rectOf({0, step}).center().x();
        painter.fillRect(QRectF(x, m_grid.bottom() + 1, 1, 3), palette().placeholderText());
        // A number that is cut off would read as another.
        if (x + width / 2.0 - 8 <= viewport()->width())
            painter.drawText(QRectF(x - width / 2.0, band.top(), width, band.height()), Qt::AlignCenter,
                             QString::number(steps[step].number));
    }
}

} // namespace tg::ui
