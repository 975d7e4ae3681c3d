#include "ui/widgets/plot/plot.h"

#include <QPicture>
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

Ruler rulerFor(const PlaneSpec& spec, int axis, const Ruler& given) {
    return given.axis == axis && given.range == spec.along(axis) ? given : Ruler{axis, spec.along(axis)};
}

/// Its coordinates are in no order, so no tick says anything of the cells beside it.
bool isOfWords(const Ruler& ruler) {
    return ruler.shown() && ruler.shown()->ordered.empty();
}

/// From the top down.
QImage barOf(const ColourScale& scale) {
    const std::vector<LegendEntry> labels = legendEntries(scale.labels);
    // Bands are many pixels high, so that scaling does not blend them.
    constexpr int band = 256;
    QImage bar(1, labels.empty() ? 256 : band * static_cast<int>(labels.size()), QImage::Format_RGB32);
    auto* pixel = reinterpret_cast<QRgb*>(bar.bits());
    if (labels.empty())
        std::ranges::reverse_copy(coloursOf(scale.map), pixel);
    for (auto label = labels.rbegin(); label != labels.rend(); ++label)
        pixel = std::fill_n(pixel, band, label->colour);
    return bar;
}

/// The same with a point at each end that values lie beyond. `tip` is a point's length beside the bar's.
QImage pointedBarOf(const ColourScale& scale, double tip) {
    constexpr int width = 56;
    constexpr int height = 512;
    const int top = scale.above ? qRound(tip * height) : 0;
    const int bottom = scale.below ? qRound(tip * height) : 0;
    QImage bar(width, top + height + bottom, QImage::Format_ARGB32_Premultiplied);
    bar.fill(Qt::transparent);
    QPainter painter(&bar);
    painter.drawImage(QRect(0, top, width, height), barOf(scale));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(Qt::gray, 2.5)); // A map may end in the colour of the background.
    const auto point = [&](Rgb colour, double base, double apex) {
        base += (apex - base) / 5;
        painter.setBrush(QColor(colour));
        painter.drawPolygon(QPolygonF{{0, base}, {width, base}, {width / 2.0, apex}});
    };
    if (scale.above)
        point(coloursOf(scale.map).back(), top, 0);
    if (scale.below)
        point(coloursOf(scale.map).front(), top + height, bar.height());
    painter.end();
    return bar;
}

} // namespace

class Plot::Widget : public QCustomPlot {
public:
    Widget(QWidget* parent, std::function<void(QPainter&)> draw) : QCustomPlot(parent) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setAttribute(Qt::WA_OpaquePaintEvent);
        setFocusPolicy(Qt::NoFocus);
        // So the replot that it has queued does nothing. That fills buffers which we never use.
        mReplotting = true;
        axisRect()->setAutoMargins(QCP::msNone);
        axisRect()->insetLayout()->setMargins({});
        xAxis->setOffset(1);
        yAxis->setOffset(1);
        overlay = new Overlay(this, std::move(draw));
        parent->installEventFilter(this);
    }

    using QCustomPlot::updateLayout;

    void fillParent() {
        setGeometry(parentWidget()->rect());
        setViewport(rect());
        mBufferDevicePixelRatio = devicePixelRatioF(); // For its cache of labels.
        setBackground(parentWidget()->palette().base());
    }

    Ticks scaleTicks(const std::optional<ColourScale>& scale, double height, int linesApart) const {
        if (!scale)
            return {};
        if (!scale->labels.isEmpty())
            return labelTicks(scale->labels, static_cast<int>(height) / (fontMetrics().height() - 4));
        const int most = std::max(3, static_cast<int>(height) / (linesApart * fontMetrics().height()));
        const Ticks times = dtypeKind(dtype) == DTypeKind::Time ? timeTicks(*scale, dtype, most) : Ticks();
        return times.isEmpty() ? valueTicks(*scale, most) : times;
    }

    /// At the points of a clipped scale, `tip` beyond its ends.
    Ticks overflowTicks(const ColourScale& scale, double tip) const {
        Ticks ticks;
        for (const auto& [value, place] : {std::pair(scale.below, -tip), std::pair(scale.above, 1 + tip)}) {
            if (value && dtypeKind(dtype) != DTypeKind::Time)
                ticks[place] = overflowText(*value, scale);
        }
        return ticks;
    }

    /// Sizes the axes to the viewport, with fixed margins so that nothing jumps while zooming.
    void layOut(const PlaneSpec& spec, int leftLabelWidth, int right, bool isLine, Viewport& viewport) {
        fillParent();
        const int line = fontMetrics().height();
        columns = rulerFor(spec, spec.columnAxis, givenColumns);
        // Words that do not all fit side by side stand on end.
        const int word = widthOfWords(columns, height() / 4);
        const int left = leftLabelWidth + line + 20;
        const bool isTurned =
            isOfWords(columns) && word > line && columns.range.count > (width() - left - right) / (word + 8);
        margins = {left, 12, right, (isTurned ? word : line) + line + 16};
        viewport.setRoom(rect().marginsRemoved(margins).size());
        const QSize spare =
            (rect().marginsRemoved(margins).size() - viewport.usedRoom().toSize()).expandedTo({0, 0});
        axisRect()->setMargins(margins + QMargins(spare.width() / 2, spare.height() / 2,
                                                  spare.width() - spare.width() / 2,
                                                  spare.height() - spare.height() / 2));
        updateLayout();

        const QRectF seen = viewport.visible();
        const Coordinates* along = columns.shown();
        isProportional = isLine && along && !along->ordered.empty() && !along->areEven &&
                         along->valueAt(seen.left()) != along->valueAt(seen.right());
        xAxis->setRange(placeOf(seen.left()), placeOf(seen.right()));
        xAxis->setTickLabelRotation(isTurned ? -90 : 0);
        const int spacing = isTurned ? line : isOfWords(columns) ? word + 8 : 0;
        showRuler(xAxis, columns, columnTicks(seen, spacing), word);
        style(xAxis);
        style(yAxis);
    }

    /// Without a `spacing`, as many as their labels leave room for.
    Ticks columnTicks(const QRectF& seen, int spacing) const {
        const int room = axisRect()->width();
        if (columns.showsIndices())
            spacing = fontMetrics().horizontalAdvance(columns.longestLabel()) + 36;
        for (int most = room / (spacing > 0 ? spacing : 64);; most = most * 3 / 4) {
            const Ticks ticks = rulerTicks(columns, seen.left(), seen.right(), most, isProportional);
            // Ticks may crowd into a part of the axis.
            double closest = room / static_cast<double>(std::max<qsizetype>({1, most, ticks.size()}));
            const QList<double> at = ticks.keys();
            for (qsizetype i = 1; i < at.size(); ++i)
                closest = std::min(closest, xAxis->coordToPixel(placeOf(at[i])) -
                                                xAxis->coordToPixel(placeOf(at[i - 1])));
            if (spacing > 0 || most < 3 || widestLabel(ticks) + 16 <= closest)
                return ticks;
        }
    }

    int widthOfWords(const Ruler& ruler, int most) const {
        // The word with the most letters need not be the widest.
        const int longest = fontMetrics().horizontalAdvance(ruler.longestLabel() + "mm");
        return std::min({longest, 9 * fontMetrics().height(), std::max(most, 24)});
    }

    /// `ticks` are by position. Words are cut to `wordWidth`.
    void showRuler(QCPAxis* axis, const Ruler& ruler, const Ticks& ticks, int wordWidth) {
        Ticks placed;
        for (auto tick = ticks.begin(); tick != ticks.end(); ++tick)
            placed[axis == xAxis ? placeOf(tick.key()) : tick.key()] =
                isOfWords(ruler) ? fontMetrics().elidedText(*tick, Qt::ElideMiddle, wordWidth) : *tick;
        axis->setLabel(ruler.title());
        axis->setNumberFormat(isOfWords(ruler) ? "g"
                                               : "gb"); // Or a word such as "3e4" becomes a power of ten.
        setTicks(axis, placed);
    }

    double placeOf(double position) const {
        if (!isProportional)
            return position;
        const std::vector<long double>& values = columns.coordinates->ordered;
        return static_cast<double>((columns.coordinates->valueAt(position) - values.front()) /
                                   (values.back() - values.front()));
    }

    QString fittedValueTitle() const {
        return fontMetrics().elidedText(valueTitle, Qt::ElideMiddle, height() - 24);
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
    void showScale(const std::optional<ColourScale>& scale) {
        if (!scale) {
            if (m_scale)
                axisRect()->insetLayout()->remove(std::exchange(m_scale, nullptr));
            return;
        }
        if (!m_scale) {
            m_scale = new QCPAxisRect(this, false);
            m_scale->addAxis(QCPAxis::atRight);
            m_scale->setAutoMargins(QCP::msNone);
            m_scale->setMargins({});
            axisRect()->insetLayout()->addElement(m_scale, QRectF());
        }
        const QSizeF plane = axisRect()->size().expandedTo({1, 1});
        const auto labels = static_cast<int>(scale->labels.values().size());
        const int line = fontMetrics().height();
        // Beside a low plane it overhangs, as far as leaves its top label in sight.
        const double shortest = std::min<double>(labels > 0 ? labels * line : shortestScale,
                                                 plane.height() + 2 * (axisRect()->top() - margins.top()));
        const double wanted =
            labels > 0 ? std::min<double>(plane.height(), 2 * labels * line) : plane.height();
        m_scaleHeight = std::max(wanted, shortest);
        const double height = m_scaleHeight / plane.height();
        // The first inset is the legend, which stays hidden.
        axisRect()->insetLayout()->setInsetRect(
            1, {1 + 14 / plane.width(), (1 - height) / 2, 14 / plane.width(), height});
        if (m_scaleHeight > plane.height() && columns.shown())
            dropTickUnderScale();
        m_scale->setMinimumSize(1, 1);
        const double tip = line / std::max(m_scaleHeight - 2 * line, 2.0 * line);
        m_scale->axis(QCPAxis::atRight)->setRange(scale->below ? -tip : 0, scale->above ? 1 + tip : 1);
        m_scale->setBackground(
            QPixmap::fromImage(scale->isClipped() ? pointedBarOf(*scale, tip) : barOf(*scale)), true,
            Qt::IgnoreAspectRatio);
        Ticks ticks = scaleTicks(scale, labels > 0 ? m_scaleHeight : plane.height(), 3);
        ticks.insert(overflowTicks(*scale, tip));
        setTicks(m_scale->axis(QCPAxis::atRight), ticks);
        style(m_scale->axis(QCPAxis::atRight));
        m_scale->axis(QCPAxis::atRight)->setLabel(fittedValueTitle());
        // Close before a number, a tick reads as a minus sign.
        m_scale->axis(QCPAxis::atRight)->setTickLength(labels > 0 ? 0 : 4, 0);
        m_scale->axis(QCPAxis::atRight)->setTickLabelPadding(6);
    }

    /// The last label of the columns, if it would reach a scale that overhangs.
    void dropTickUnderScale() {
        Ticks& ticks = xAxis->ticker().staticCast<QCPAxisTickerText>()->ticks();
        if (!ticks.isEmpty() && xAxis->tickLabelRotation() == 0 &&
            xAxis->coordToPixel(ticks.lastKey()) + fontMetrics().horizontalAdvance(ticks.last()) / 2.0 >
                axisRect()->right() + 12)
            ticks.remove(ticks.lastKey());
    }

    QRect bounds() const {
        const QRect inside = axisRect()->rect();
        const int tallest =
            std::max(qCeil(m_scaleHeight), fontMetrics().horizontalAdvance(fittedValueTitle()));
        const int overhang = m_scale ? std::max(0, tallest - inside.height()) / 2 + 10 : 0;
        return (inside.marginsAdded(margins) | inside.adjusted(0, -overhang, 0, overhang)) & rect();
    }

    QCPAxis* scaleAxis() const { return m_scale ? m_scale->axis(QCPAxis::atRight) : nullptr; }

    DType dtype = DType::Float64;
    QString valueTitle;
    Ruler givenRows;
    Ruler givenColumns;
    /// As on show.
    Ruler rows;
    Ruler columns;
    bool isProportional = false;
    QMargins margins;
    QCPLayerable* overlay;

protected:
    /// Straight on to the window: QCustomPlot's own way goes through two buffers of its size.
    void paintEvent(QPaintEvent*) override {
        QCPPainter painter(this);
        painter.fillRect(rect(), mBackgroundBrush);
        draw(&painter);
        if (parentWidget()->hasFocus()) {
            painter.setPen(palette().color(QPalette::Highlight));
            painter.setBrush(Qt::NoBrush);
            painter.drawRect(rect().adjusted(0, 0, -1, -1));
        }
    }

    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut)
            update();
        return false;
    }
    void resizeEvent(QResizeEvent*) override {}

private:
    static constexpr int shortestScale = 120;

    QCPAxisRect* m_scale = nullptr;
    double m_scaleHeight = 0;
};

Plot::Plot(QWidget* parent, std::function<void(QPainter&)> draw)
    : m_widget(new Widget(parent, std::move(draw))) {}

QRectF Plot::area() const {
    return m_widget->axisRect()->rect();
}

QPointF Plot::pixelOfLine(QPointF point) const {
    return {m_widget->xAxis->coordToPixel(placeOfColumn(point.x())),
            m_widget->yAxis->coordToPixel(point.y())};
}

void Plot::showPlane(const PlaneSpec& spec, const std::optional<ColourScale>& scale, Viewport& viewport) {
    Widget& plot = *m_widget;
    const Ruler& rows = plot.rows = rulerFor(spec, spec.rowAxis, plot.givenRows);
    const int spacing = (isOfWords(rows) ? 1 : 3) * plot.fontMetrics().height();
    const bool hasScale = m_showsScale && spec.channelAxis == noAxis;
    const auto layOut = [&](int labelWidth) {
        plot.layOut(spec, labelWidth, hasScale ? roomFor(scale) : 20, false, viewport);
        const QRectF seen = viewport.visible();
        return spec.rowAxis == noAxis
                   ? Ticks()
                   : rulerTicks(rows, seen.top(), seen.bottom(), plot.axisRect()->height() / spacing);
    };
    const int labelWidth = rows.showsIndices() ? plot.fontMetrics().horizontalAdvance(rows.longestLabel())
                           : isOfWords(rows)   ? plot.widthOfWords(rows, plot.parentWidget()->width() / 4)
                                               : plot.widestLabel({});
    Ticks ticks = layOut(labelWidth);
    if (!rows.showsIndices() && !isOfWords(rows) && plot.widestLabel(ticks) > labelWidth)
        ticks = layOut(plot.widestLabel(ticks));
    plot.yAxis->setRangeReversed(!rows.runsUpward);
    plot.yAxis->setRange(viewport.visible().top(), viewport.visible().bottom());
    plot.showRuler(plot.yAxis, rows, ticks, labelWidth);
    plot.showScale(hasScale ? scale : std::nullopt);
    plot.update();
}

void Plot::showLines(const PlaneSpec& spec, const std::optional<ColourScale>& scale,
                     const std::vector<QPolygonF>& lines, bool marksPoints, Viewport& viewport,
                     const std::vector<QColor>& colours, int headroom) {
    Widget& plot = *m_widget;
    plot.clearGraphs();
    const int height = plot.parentWidget()->height();
    const Ticks ticks = plot.scaleTicks(scale, height, height < 300 ? 2 : 4);
    plot.layOut(spec, plot.widestLabel(ticks) - (plot.valueTitle.isEmpty() ? plot.fontMetrics().height() : 0),
                24, true, viewport);
    const std::array<QColor, 4> channels{0xd63a2f, 0x2a9d48, 0x3b78d8, 0x888888};
    for (const QPolygonF& points : lines) {
        QVector<QCPGraphData> data;
        for (const QPointF& point : points)
            data.append({plot.placeOf(point.x()), point.y()});
        const QColor colour = !colours.empty()   ? colours.at(plot.graphCount())
                              : lines.size() > 1 ? channels.at(plot.graphCount())
                                                 : plot.parentWidget()->palette().color(QPalette::Link);
        QCPGraph* graph = plot.addGraph();
        graph->data()->set(data, true);
        graph->setAdaptiveSampling(false);
        // A width of just 1 is drawn as one of the screen's pixels: faint on a dense screen, but far faster.
        graph->setPen(QPen(colour, plot.devicePixelRatioF() > 1 && points.size() <= 500 ? 1.01 : 1));
        graph->setScatterStyle(
            QCPScatterStyle(marksPoints ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssNone, colour, 4));
    }
    plot.style(plot.yAxis); // It has a grid only once there are lines.
    plot.yAxis->setLabel(plot.fittedValueTitle());
    const double room = plot.axisRect()->height();
    plot.yAxis->setRange(-0.04, 1.04 + 1.08 * headroom / std::max(room - headroom, 20.0));
    setTicks(plot.yAxis, ticks);
    plot.update();
}

void Plot::showPoints(const std::function<std::pair<ColourScale, ColourScale>()>& scalesOf, DType xType,
                      const QString& xTitle, Viewport& viewport) {
    Widget& plot = *m_widget;
    plot.rows.runsUpward = true;
    const auto [x, y] = scalesOf();
    const Ticks up = plot.scaleTicks(y, plot.parentWidget()->height(), 4);
    plot.layOut({}, plot.widestLabel(up), 24, false, viewport);
    Ticks across;
    for (int most = std::max(3, plot.axisRect()->width() / 80); most >= 2; most = most * 3 / 4) {
        across = dtypeKind(xType) == DTypeKind::Time ? timeTicks(x, xType, most) : Ticks();
        across = across.isEmpty() ? valueTicks(x, most) : across;
        if ((plot.widestLabel(across) + 16) * across.size() <= plot.axisRect()->width())
            break;
    }
    plot.xAxis->setLabel(plot.fontMetrics().elidedText(xTitle, Qt::ElideMiddle, plot.axisRect()->width()));
    plot.yAxis->setLabel(plot.fittedValueTitle());
    plot.xAxis->setRange(0, 1);
    plot.yAxis->setRange(0, 1);
    setTicks(plot.xAxis, across);
    setTicks(plot.yAxis, up);
    plot.update();
}

void Plot::showFrame(const QRect& inside, const std::optional<ColourScale>& scale) {
    Widget& plot = *m_widget;
    plot.fillParent();
    plot.xAxis->setVisible(false);
    plot.yAxis->setVisible(false);
    plot.margins = {6, 8, scale ? roomFor(scale) : 6, 8};
    plot.axisRect()->setMargins({inside.left(), inside.top(), plot.rect().right() - inside.right(),
                                 plot.rect().bottom() - inside.bottom()});
    plot.updateLayout();
    plot.showScale(scale);
    plot.update();
}

int Plot::roomFor(const std::optional<ColourScale>& scale) const {
    Ticks ticks = m_widget->scaleTicks(scale, m_widget->parentWidget()->height(), 3);
    if (scale)
        ticks.insert(m_widget->overflowTicks(*scale, 1));
    return m_widget->widestLabel(ticks) + 44 +
           (m_widget->valueTitle.isEmpty() ? 0 : m_widget->fontMetrics().height() + 4);
}

void Plot::setDType(DType dtype) {
    m_widget->dtype = dtype;
}

bool Plot::setRulers(const Ruler& rows, const Ruler& columns) {
    const bool areRowsNew = std::exchange(m_widget->givenRows, rows) != rows;
    return std::exchange(m_widget->givenColumns, columns) != columns || areRowsNew;
}

bool Plot::setValueTitle(const QString& title) {
    return std::exchange(m_widget->valueTitle, title) != title;
}

bool Plot::rowsRunUpward() const {
    return m_widget->rows.runsUpward;
}

double Plot::placeOfColumn(double position) const {
    return m_widget->placeOf(position);
}

double Plot::columnAtPlace(double place) const {
    if (!m_widget->isProportional)
        return place;
    const Coordinates& along = *m_widget->columns.coordinates;
    return along.positionOf(along.ordered.front() + place * (along.ordered.back() - along.ordered.front()));
}

QString Plot::describe() const {
    QStringList lines;
    for (const QCPAxis* axis : {m_widget->xAxis, m_widget->yAxis, m_widget->scaleAxis()}) {
        if (const auto ticker = axis ? axis->ticker().dynamicCast<QCPAxisTickerText>() : nullptr)
            lines << axis->label() + ": " + ticker->ticks().values().join(", ");
    }
    return lines.join(u'\n');
}

void Plot::print(QPainter& painter) const {
    // QCustomPlot draws only through a painter of its own kind, so that one makes a recording.
    QPicture recording;
    QCPPainter recorder(&recording);
    recorder.setModes(QCPPainter::pmVectorized | QCPPainter::pmNonCosmetic);
    m_widget->overlay->setVisible(false);
    m_widget->toPainter(&recorder);
    m_widget->overlay->setVisible(true);
    recorder.end();
    painter.drawPicture(0, 0, recording);
}

QRect Plot::bounds() const {
    return m_widget->bounds();
}

} // namespace tg::ui
