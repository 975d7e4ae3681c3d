#include "ui/features/timeline/step_curves.h"

#include "ui/support/text.h"
#include "ui/widgets/plot/line_canvas.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace tg::ui {
namespace {

Ruler rulerOfSteps(const std::vector<TimelineTable::Column>& steps) {
    const Range all = Range::all(std::ssize(steps));
    Coordinates numbers{all, Block::allocate(DType::Int64, {all.count})};
    const std::span<int64_t> values = numbers.values.writable<int64_t>();
    std::ranges::transform(steps, values.begin(), &TimelineTable::Column::number);
    if (std::ranges::is_sorted(values) && values.front() < values.back())
        numbers.ordered.assign(values.begin(), values.end());
    numbers.longest = QString::number(std::ranges::max(values));
    Ruler ruler{0, all, QObject::tr("step")};
    ruler.hasCoordinates = true;
    ruler.coordinates = std::make_shared<const Coordinates>(std::move(numbers));
    return ruler;
}

} // namespace

StepCurves::StepCurves() {
    setObjectName("timelineCurves");
    setAccessibleName(tr("Curves of the selected tensors"));
    setFocusPolicy(Qt::NoFocus); // The heatmap's keys move along them.
}

void StepCurves::setCurves(TimelineFramePtr frame, std::vector<int64_t> lines, int64_t markedStep) {
    m_frame = std::move(frame);
    m_lines = std::move(lines);
    m_markedStep = markedStep;
    plot().setRulers({}, m_lines.empty() ? Ruler() : rulerOfSteps(m_frame->table.steps));
    redrawNow();
}

void StepCurves::setLogarithmic(bool isOn) {
    m_isLogarithmic = isOn;
    redrawNow();
}

std::optional<ColourScale> StepCurves::scaleOfCurves() const {
    ColourScale scale{.logarithmic = m_isLogarithmic, .low = INFINITY, .high = 0};
    for (const int64_t line : m_lines) {
        for (const TimelineCell& cell : m_frame->rowAt(line).cells) {
            const double value = cell.valueOf(m_frame->measure);
            if (std::isfinite(value) && (value > 0 || !m_isLogarithmic)) {
                scale.low = std::min(scale.low, value);
                scale.high = std::max(scale.high, value);
            }
        }
    }
    if (scale.low > scale.high)
        return std::nullopt;
    // A curve that is level but for rounding stays level.
    if (scale.high - scale.low <= scale.high * 1e-11) {
        scale.low /= 2;
        scale.high = scale.high > 0 ? std::min(scale.high * 1.5, std::numeric_limits<double>::max()) : 1;
    }
    return scale;
}

void StepCurves::redrawNow() {
    const int64_t steps = m_lines.empty() ? 1 : m_frame->shades.steps;
    const std::optional<ColourScale> scale = scaleOfCurves();
    std::vector<QColor> colours;
    m_curves.clear();
    for (const int64_t line : m_lines) {
        colours.push_back(LineCanvas::colourOfLine(static_cast<int>(colours.size())));
        QPolygonF& points = m_curves.emplace_back();
        for (const TimelineCell& cell : m_frame->rowAt(line).cells) {
            const double value = cell.valueOf(m_frame->measure);
            const bool hasPlace = scale && std::isfinite(value) && (value > 0 || !m_isLogarithmic);
            points << QPointF(static_cast<double>(points.size()) + 0.5,
                              hasPlace ? fractionOf(value, *scale) : NAN);
        }
    }
    m_viewport.reset(1, steps);
    plot().showLines({.box = {Range::all(steps)}, .columnAxis = m_lines.empty() ? noAxis : 0}, scale,
                     m_curves, steps * 6 < width(), m_viewport, colours,
                     std::min<int>(static_cast<int>(m_lines.size()), 3) * fontMetrics().height());
}

void StepCurves::drawOver(QPainter& painter) const {
    const int height = fontMetrics().height();
    for (int curve = 0; const int64_t line : m_lines) {
        // What has no place on the scale is marked along the edge, so that a break in a curve is not missed.
        for (qsizetype step = 0; const TimelineCell& cell : m_frame->rowAt(line).cells) {
            const QPointF point = m_curves[curve][step++];
            const double x = plot().pixelOfLine({point.x(), 0}).x();
            const bool isOffScale = std::isnan(point.y()) && !std::isnan(cell.valueOf(m_frame->measure));
            const Rgb colour = cell.bad() > 0 ? (cell.nan > 0 ? nanColour : plusInfColour)
                               : cell.reason  ? missingColour
                                              : notPositiveColour;
            if (cell.bad() > 0 || cell.reason || isOffScale)
                painter.fillRect(QRectF(x - 1.5, area().bottom() - 12, 3, 12), QColor(colour));
        }
        ++curve;
    }
    // Beyond the last three, the marks beside the heatmap's names are the legend.
    painter.setFont(font());
    painter.setPen(palette().color(QPalette::Text));
    const std::array titles{tr("Norm of %1"), tr("Change of %1"), tr("Relative change of %1"),
                            tr("NaN and Inf in %1")};
    QRectF place(area().left() + 8, area().top(), area().width() - 12, height);
    for (int curve = std::max(0, static_cast<int>(m_lines.size()) - 3); curve < std::ssize(m_lines);
         ++curve) {
        painter.fillRect(QRectF(place.left(), place.center().y() - 1, 16, 3),
                         LineCanvas::colourOfLine(curve));
        const QString title = titles.at(static_cast<size_t>(m_frame->measure))
                                  .arg(shownText(m_frame->rowAt(m_lines[curve]).title()));
        painter.drawText(place.adjusted(21, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                         fontMetrics().elidedText(title, Qt::ElideMiddle, qFloor(place.width()) - 24));
        place.translate(0, height);
    }
}

void StepCurves::drawMarks(QPainter& painter) const {
    if (m_lines.empty())
        return;
    const double x = plot().pixelOfLine({static_cast<double>(m_markedStep) + 0.5, 0}).x();
    painter.setPen(QPen(palette().color(QPalette::PlaceholderText), 1, Qt::DotLine));
    painter.drawLine(QLineF(x, area().top(), x, area().bottom()));
}

std::optional<TimelineSpot> StepCurves::spotAt(QPointF point) const {
    if (m_lines.empty() || !area().contains(point))
        return std::nullopt;
    const QPolygonF& first = m_curves.front();
    const auto step =
        std::ranges::min_element(first, {},
                                 [&](QPointF one) {
                                     return std::abs(plot().pixelOfLine({one.x(), 0}).x() - point.x());
                                 }) -
        first.begin();
    const auto nearest = std::ranges::min_element(m_curves, {}, [&](const QPolygonF& curve) {
        return std::isnan(curve[step].y()) ? INFINITY
                                           : std::abs(plot().pixelOfLine(curve[step]).y() - point.y());
    });
    return TimelineSpot{m_lines[nearest - m_curves.begin()], step};
}

bool StepCurves::event(QEvent* event) {
    if (event->type() == QEvent::Resize)
        redrawNow();
    if (event->type() == QEvent::Leave)
        Q_EMIT hovered(std::nullopt);
    if (event->type() == QEvent::MouseMove)
        Q_EMIT hovered(spotAt(static_cast<QMouseEvent*>(event)->position()));
    if (event->type() == QEvent::MouseButtonPress) {
        if (const std::optional<TimelineSpot> spot = spotAt(static_cast<QMouseEvent*>(event)->position()))
            Q_EMIT activated(*spot);
    }
    return PlotWidget::event(event);
}

} // namespace tg::ui
