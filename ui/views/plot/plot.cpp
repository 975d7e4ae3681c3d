#include "ui/views/plot/plot.h"

#include <qcustomplot.h>

namespace tg::ui {
namespace {

class Overlay : public QCPLayerable {
public:
    Overlay(QCustomPlot* plot, std::function<void(QPainter&)> draw)
        : QCPLayerable(plot, "axes"), m_draw(std::move(draw)) {}

protected:
    /// QCustomPlot moves every clip up by a pixel, which would hide a plane's last row.
    QRect clipRect() const override { return mParentPlot->axisRect()->rect().translated(0, 1); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { m_draw(*painter); }

private:
    std::function<void(QPainter&)> m_draw;
};

void setTicks(QCPAxis* axis, const Ticks& ticks) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    ticker->setTicks(ticks);
    axis->setTicker(ticker);
}

QString nameOf(int axis) {
    return axis == noAxis ? QString() : QObject::tr("axis %1").arg(axis);
}

} // namespace

class Plot::Widget : public QCustomPlot {
public:
    Widget(QWidget* parent, std::function<void(QPainter&)> draw) : QCustomPlot(parent) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);
        axisRect()->setAutoMargins(QCP::msNone);
        axisRect()->insetLayout()->setMargins({});
        xAxis->setOffset(1);
        yAxis->setOffset(1);
        new Overlay(this, std::move(draw));
    }

    /// Sizes the axes to the viewport, with fixed margins so that nothing jumps while zooming.
    void layOut(const PlaneSpec& spec, int leftLabelWidth, int right, Viewport& viewport) {
        setGeometry(parentWidget()->rect());
        setViewport(rect());
        setBufferDevicePixelRatio(devicePixelRatioF());
        const int line = fontMetrics().height();
        const QMargins margins(leftLabelWidth + line + 20, 12, right, 2 * line + 16);
        viewport.setRoom(rect().marginsRemoved(margins).size());
        const QSize spare =
            (rect().marginsRemoved(margins).size() - viewport.usedRoom().toSize()).expandedTo({0, 0});
        axisRect()->setMargins(margins + QMargins(spare.width() / 2, spare.height() / 2,
                                                  spare.width() - spare.width() / 2,
                                                  spare.height() - spare.height() / 2));
        updateLayout();

        const QRectF seen = viewport.visible();
        const Range columns = spec.along(spec.columnAxis);
        xAxis->setRange(seen.left(), seen.right());
        xAxis->setLabel(nameOf(spec.columnAxis));
        setTicks(xAxis, indexTicks(columns, seen.left(), seen.right(),
                                   axisRect()->width() / (widestIndex(columns) + 36)));
        setBackground(parentWidget()->palette().base());
        style(xAxis);
        style(yAxis);
    }

    int widestIndex(const Range& range) const {
        return fontMetrics().horizontalAdvance(
            QString::number(std::max(range.start, range.at(range.count - 1))));
    }

    int widestLabel(const Ticks& ticks) const {
        int widest = fontMetrics().horizontalAdvance("-0.000");
        for (const QString& label : ticks)
            widest = std::max(widest, fontMetrics().horizontalAdvance(label));
        return widest;
    }

    void style(QCPAxis* axis) const {
        const QColor quiet = parentWidget()->palette().color(QPalette::PlaceholderText);
        QColor faint = quiet;
        faint.setAlpha(45);
        axis->setBasePen(QPen(quiet));
        axis->setTickPen(QPen(quiet));
        axis->setTickLength(0, 4);
        axis->setSubTicks(false);
        axis->setTickLabelColor(parentWidget()->palette().color(QPalette::Text));
        axis->setTickLabelPadding(3);
        axis->setLabelColor(quiet);
        axis->setLabelPadding(4);
        axis->grid()->setPen(QPen(faint));
        axis->grid()->setZeroLinePen(Qt::NoPen);
        axis->grid()->setVisible(graphCount() > 0 && axis == yAxis);
    }

    /// An axis rect of its own, beside the plane's, with the map as its background.
    void showScale(const ColourScale& scale, const Ticks& ticks) {
        if (!m_scale) {
            m_scale = new QCPAxisRect(this, false);
            m_scale->addAxis(QCPAxis::atRight)->setRange(0, 1);
            m_scale->setAutoMargins(QCP::msNone);
            m_scale->setMargins({});
            axisRect()->insetLayout()->addElement(m_scale, QRectF());
        }
        const QSizeF plane = axisRect()->size().expandedTo({1, 1});
        const double height = std::max(plane.height(), 120.0) / plane.height();
        // The first inset is the legend, which stays hidden.
        axisRect()->insetLayout()->setInsetRect(
            1, {1 + 14 / plane.width(), (1 - height) / 2, 14 / plane.width(), height});
        m_scale->setMinimumSize(1, 1);
        QImage bar(1, 256, QImage::Format_RGB32);
        std::ranges::reverse_copy(coloursOf(scale.map), reinterpret_cast<QRgb*>(bar.bits()));
        m_scale->setBackground(QPixmap::fromImage(bar), true, Qt::IgnoreAspectRatio);
        setTicks(m_scale->axis(QCPAxis::atRight), ticks);
        style(m_scale->axis(QCPAxis::atRight));
    }

    void hideScale() {
        if (m_scale)
            axisRect()->insetLayout()->remove(std::exchange(m_scale, nullptr));
    }

private:
    QCPAxisRect* m_scale = nullptr;
};

Plot::Plot(QWidget* parent, std::function<void(QPainter&)> draw)
    : m_widget(new Widget(parent, std::move(draw))) {}

QRectF Plot::area() const {
    return m_widget->axisRect()->rect();
}

QPointF Plot::pixelOfLine(QPointF point) const {
    return {m_widget->xAxis->coordToPixel(point.x()), m_widget->yAxis->coordToPixel(point.y())};
}

void Plot::showPlane(const PlaneSpec& spec, const std::optional<ColourScale>& scale, Viewport& viewport) {
    Widget& plot = *m_widget;
    const Range rows = spec.along(spec.rowAxis);
    const int tickSpacing = 3 * plot.fontMetrics().height();
    const auto scaleTicks = [&](double height) {
        return scale ? valueTicks(*scale, static_cast<int>(height) / tickSpacing) : Ticks();
    };
    const int right =
        spec.channelAxis == noAxis ? plot.widestLabel(scaleTicks(plot.parentWidget()->height())) + 44 : 20;
    plot.layOut(spec, plot.widestIndex(rows), right, viewport);

    const QRectF seen = viewport.visible();
    plot.yAxis->setRangeReversed(true);
    plot.yAxis->setRange(seen.top(), seen.bottom());
    plot.yAxis->setLabel(nameOf(spec.rowAxis));
    setTicks(plot.yAxis, spec.rowAxis == noAxis ? Ticks()
                                                : indexTicks(rows, seen.top(), seen.bottom(),
                                                             plot.axisRect()->height() / tickSpacing));
    if (scale && spec.channelAxis == noAxis)
        plot.showScale(*scale, scaleTicks(area().height()));
    else
        plot.hideScale();
    plot.replot(QCustomPlot::rpQueuedReplot);
}

void Plot::showLine(const PlaneSpec& spec, const std::optional<ColourScale>& scale, const QPolygonF& points,
                    bool marksPoints, Viewport& viewport) {
    Widget& plot = *m_widget;
    QCPGraph* graph = plot.graphCount() > 0 ? plot.graph() : plot.addGraph();
    const Ticks ticks =
        scale ? valueTicks(*scale, plot.parentWidget()->height() / (4 * plot.fontMetrics().height()))
              : Ticks();
    plot.layOut(spec, plot.widestLabel(ticks) - plot.fontMetrics().height(), 24, viewport);
    plot.yAxis->setRange(-0.04, 1.04);
    setTicks(plot.yAxis, ticks);

    QVector<QCPGraphData> data;
    for (const QPointF& point : points)
        data.append({point.x(), point.y()});
    const QColor colour = plot.parentWidget()->palette().color(QPalette::Link);
    graph->data()->set(data, true);
    graph->setAdaptiveSampling(false);
    graph->setPen(QPen(colour));
    graph->setScatterStyle(
        QCPScatterStyle(marksPoints ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssNone, colour, 4));
    plot.replot(QCustomPlot::rpQueuedReplot);
}

} // namespace tg::ui
