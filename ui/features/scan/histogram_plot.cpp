#include "ui/features/scan/histogram_plot.h"

#include "core/text/text.h"
#include "ui/support/text.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/widgets/plot/ticks.h"
#include <algorithm>
#include <cmath>

namespace tg::ui {
namespace {

constexpr int handleSize = 6;
constexpr int stripHeight = 6;

} // namespace

std::pair<QString, QString> HistogramPlot::textsOf(WideFloat low, WideFloat high) const {
    if (dtypeKind(m_dtype) == DTypeKind::Time)
        return {shownText(formatExtreme(std::floor(low + 0.5L), m_dtype)),
                shownText(formatExtreme(std::ceil(high - 0.5L), m_dtype))};
    if (m_hasWholeNumbers)
        return {shownText(fmt::format("{:.0f}", std::floor(low + 0.5L))),
                shownText(fmt::format("{:.0f}", std::round(high - 0.5L)))};
    const WideFloat closeness = high > low ? std::max(std::abs(low), std::abs(high)) / (high - low) : 1;
    const int digits = std::clamp(static_cast<int>(std::log10(closeness)) + 4, 4, 20);
    return {shownText(fmt::format("{:.{}g}", low, digits)), shownText(fmt::format("{:.{}g}", high, digits))};
}

HistogramPlot::HistogramPlot() {
    setObjectName("histogram");
    setAccessibleName(tr("Histogram"));
    setAccessibleDescription(
        tr("Drag a handle, or use Left and Right, to set the range. Up and Down choose the "
           "handle. A double click or 0 makes the range automatic."));
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QSize HistogramPlot::sizeHint() const {
    return {200, 7 * fontMetrics().height()};
}

void HistogramPlot::showHistogram(const HistogramAnswer& answer) {
    showMessage({});
    m_histogram = answer.histogram;
    m_dtype = answer.dtype;
    m_hasLogarithmicValues = answer.hasLogarithmicValues;
    m_symmetricLog = answer.symmetricLog;
    m_hasWholeNumbers = answer.hasWholeNumbers;
}

void HistogramPlot::showMessage(const QString& text) {
    m_histogram = {};
    m_message = text;
    m_isOutdated = false;
    update();
}

void HistogramPlot::markOutdated() {
    if (!std::exchange(m_isOutdated, true))
        update();
}

void HistogramPlot::setLogarithmicCounts(bool logarithmic) {
    m_hasLogarithmicCounts = logarithmic;
    update();
}

void HistogramPlot::setScale(const std::optional<ColourScale>& scale, bool givesColours) {
    m_givesColours = givesColours;
    if (std::exchange(m_scale, scale) != scale)
        update();
}

QRectF HistogramPlot::barArea() const {
    return rect().adjusted(handleSize, 2, -handleSize,
                           -(stripHeight + handleSize + fontMetrics().height() + 2));
}

double HistogramPlot::shareOf(double value) const {
    const WideFloat low = m_histogram.bins.edges.front();
    const WideFloat high = m_histogram.bins.edges.back();
    if (value <= low || value >= high)
        return value <= low ? 0 : 1;
    if (m_symmetricLog)
        return fractionOf(value, *m_symmetricLog);
    return static_cast<double>(m_hasLogarithmicValues ? std::log(value / low) / std::log(high / low)
                                                      : (value - low) / (high - low));
}

double HistogramPlot::shareAt(double x) const {
    return std::clamp((x - barArea().left()) / barArea().width(), 0.0, 1.0);
}

double HistogramPlot::valueAt(double share) const {
    if (const auto& scale = m_symmetricLog)
        return scale->valueAt(std::lerp(scale->placeOf(scale->low), scale->placeOf(scale->high), share));
    const WideFloat low = m_histogram.bins.edges.front();
    const WideFloat high = m_histogram.bins.edges.back();
    const WideFloat value =
        m_hasLogarithmicValues ? low * std::pow(high / low, share) : std::lerp(low, high, WideFloat{share});
    // The outer edges lie a little past the values.
    constexpr WideFloat largest = std::numeric_limits<double>::max();
    return static_cast<double>(std::clamp(value, -largest, largest));
}

void HistogramPlot::moveHandle(double share) {
    const double value = valueAt(std::clamp(share, 0.0, 1.0));
    const auto [low, high] = m_holdsHigh ? std::pair(m_scale->low, value) : std::pair(value, m_scale->high);
    if (low < high)
        Q_EMIT rangeChosen(low, high);
}

void HistogramPlot::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const QRectF area = barArea();
    painter.fillRect(area, palette().base());
    painter.setPen(palette().color(hasFocus() ? QPalette::Highlight : QPalette::Mid));
    painter.drawRect(area.adjusted(-1, -1, 0, 0));
    painter.setPen(palette().color(QPalette::PlaceholderText));
    if (m_histogram.counts.empty())
        return painter.drawText(area.adjusted(4, 0, -4, 0), Qt::AlignCenter | Qt::TextWordWrap, m_message);
    const auto [low, high] = textsOf(m_histogram.bins.edges.front(), m_histogram.bins.edges.back());
    const QRectF labels(area.left(), 0, area.width(), height());
    for (const auto& [text, side] : {std::pair(low, Qt::AlignLeft), std::pair(high, Qt::AlignRight)})
        painter.drawText(labels, side | Qt::AlignBottom,
                         fontMetrics().elidedText(text, Qt::ElideMiddle, width() / 2 - handleSize - 2));
    painter.setOpacity(m_isOutdated ? 0.4 : 1);
    paintBars(painter, area.adjusted(0, 3, 0, 0), m_histogram.counts, m_hasLogarithmicCounts,
              palette().link().color());
    painter.setOpacity(1);
    if (hasHandles())
        paintHandles(painter);
}

void HistogramPlot::paintHandles(QPainter& painter) const {
    const QRectF area = barArea();
    std::vector<double> values(static_cast<size_t>(std::max(1.0, area.width())));
    for (double x = area.left(); double& value : values)
        value = valueAt(shareAt(x++));
    QImage strip(static_cast<int>(values.size()), 1, QImage::Format_RGB32);
    colourise(values, *m_scale, reinterpret_cast<Rgb*>(strip.bits()));
    if (m_givesColours)
        painter.drawImage(QRectF(area.left(), area.bottom() + 1, area.width(), stripHeight), strip);

    painter.setRenderHint(QPainter::Antialiasing);
    for (const bool isHigh : {false, true}) {
        const double x =
            std::round(area.left() + area.width() * shareOf(isHigh ? m_scale->high : m_scale->low));
        QColor veil = palette().color(QPalette::Window);
        veil.setAlphaF(0.6F);
        painter.fillRect(
            QRectF(QPointF(x, area.top()), isHigh ? area.bottomRight() : area.bottomLeft()).normalized(),
            veil);
        const QColor colour =
            palette().color(hasFocus() && isHigh == m_holdsHigh ? QPalette::Highlight : QPalette::Text);
        const double tip = area.bottom() + stripHeight;
        painter.fillRect(QRectF(x - (isHigh ? 0 : 1), area.top(), 1, tip - area.top()), colour);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawPolygon(QPolygonF(
            {{x, tip - 1}, {x - handleSize, tip + handleSize}, {x + handleSize, tip + handleSize}}));
    }
}

QString HistogramPlot::toolTipAt(double x) const {
    const auto& [bins, counts, below, above] = m_histogram;
    const size_t bin =
        std::min(counts.size() - 1, static_cast<size_t>(shareAt(x) * static_cast<double>(counts.size())));
    const auto [low, high] = textsOf(bins.edges[bin], bins.edges[bin + 1]);
    QString text = tr("%1 from %2 to %3").arg(shownText(formatCount(counts[bin], "value")), low, high);
    if (below + above > 0)
        text += tr("\nOutside the plot: %1 below, %2 above")
                    .arg(shownText(formatCount(below)), shownText(formatCount(above)));
    return plainToolTip(hasHandles() ? text + "\n\n" + accessibleDescription() : text);
}

bool HistogramPlot::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || m_histogram.counts.empty())
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), toolTipAt(help->x()), this);
    return true;
}

void HistogramPlot::mousePressEvent(QMouseEvent* event) {
    if (hasHandles())
        m_holdsHigh = 2 * shareAt(event->position().x()) > shareOf(m_scale->low) + shareOf(m_scale->high) ||
                      shareOf(m_scale->high) == 0;
    update();
}

void HistogramPlot::mouseMoveEvent(QMouseEvent* event) {
    if (hasHandles() && event->buttons().testFlag(Qt::LeftButton))
        moveHandle(shareAt(event->position().x()));
}

void HistogramPlot::mouseDoubleClickEvent(QMouseEvent*) {
    Q_EMIT automaticRangeWanted();
}

void HistogramPlot::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (hasHandles() && (key == Qt::Key_Left || key == Qt::Key_Right)) {
        const double step = event->modifiers().testFlag(Qt::ShiftModifier) ? 0.1 : 0.01;
        moveHandle(shareOf(m_holdsHigh ? m_scale->high : m_scale->low) +
                   (key == Qt::Key_Left ? -step : step));
    } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
        m_holdsHigh = key == Qt::Key_Up;
        update();
    } else if (key == Qt::Key_0) {
        Q_EMIT automaticRangeWanted();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void paintBars(QPainter& painter, const QRectF& area, std::span<const int64_t> counts, bool logarithmic,
               const QColor& colour) {
    if (counts.empty())
        return;
    const auto heightOf = [&](int64_t count) {
        return logarithmic ? std::log1p(count) : static_cast<double>(count);
    };
    const double highest = heightOf(std::ranges::max(counts));
    const double width = area.width() / static_cast<double>(counts.size());
    const double gap = width >= 8 ? 1 : 0;
    for (double bin = 0; const int64_t count : counts) {
        const double left = std::round(area.left() + width * bin);
        const double right = std::round(area.left() + width * ++bin);
        if (count == 0)
            continue;
        const double height = std::max(1.0, std::round(area.height() * heightOf(count) / highest));
        painter.fillRect(QRectF(left, area.bottom() - height, std::max(1.0, right - left - gap), height),
                         colour);
    }
}

} // namespace tg::ui
