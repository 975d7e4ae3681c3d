#include "ui/widgets/plot/plot_widget.h"

#include "core/text/text.h"
#include "ui/support/text.h"

#include <QLabel>
#include <QPaintEngine>
#include <QResizeEvent>
#include <QtMath>

namespace tg::ui {

PlotWidget::PlotWidget()
    : m_plot(this, [this](QPainter& painter) {
          drawOver(painter);
          drawMarks(painter);
      }) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(240, 90);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void PlotWidget::setValueTitle(const QString& title) {
    if (m_plot.setValueTitle(title))
        redrawNow();
}

void PlotWidget::print(QPainter& painter) {
    QPalette paper;
    paper.setColor(QPalette::Base, Qt::white);
    paper.setColor(QPalette::Text, Qt::black);
    paper.setColor(QPalette::PlaceholderText, 0x444444);
    paper.setColor(QPalette::Link, 0x2461c4);
    setPalette(paper);
    painter.save();
    painter.translate(-m_plot.bounds().topLeft());
    painter.setClipRect(m_plot.bounds());
    m_plot.print(painter);
    painter.setClipRect(area());
    drawOver(painter);
    painter.restore();
    setPalette({});
}

bool PlotWidget::event(QEvent* event) {
    // On another screen the same room may have fewer pixels.
    if (event->type() == QEvent::ScreenChangeInternal && isVisible()) {
        QResizeEvent resize(size(), size());
        resizeEvent(&resize);
    }
    return QWidget::event(event);
}

void PlotWidget::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        redrawNow();
}

void drawPixels(QPainter& painter, const QRectF& target, const QImage& image, const QRect& source) {
    if (painter.paintEngine()->type() != QPaintEngine::Pdf) {
        painter.drawImage(target, image, source);
        return;
    }
    const auto enlarged = [](int pixels, double room) { return pixels * qCeil(room / pixels); };
    painter.drawImage(target, image.copy(source).scaled(enlarged(source.width(), target.width()),
                                                        enlarged(source.height(), target.height())));
}

void drawOutline(QPainter& painter, const QRectF& rect, const QColor& colour) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(QColor(0, 0, 0, 170), 3));
    painter.drawRect(rect);
    painter.setPen(QPen(colour, 1));
    painter.drawRect(rect);
}

void drawRing(QPainter& painter, const QRectF& cells) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(Qt::black, 3.4), QPen(QColor(0xffb000), 1.8)}) {
        painter.setPen(pen);
        painter.drawRoundedRect(cells.adjusted(-ringRadius, -ringRadius, ringRadius, ringRadius), ringRadius,
                                ringRadius);
    }
    painter.restore();
}

QImage nonFinitePixelsOf(const QImage& picture, const ValueRange& range) {
    if (!range.hasNan && !range.hasPlusInf && !range.hasMinusInf)
        return {};
    QImage marks = picture.convertToFormat(QImage::Format_ARGB32);
    std::ranges::replace_if(
        std::span(reinterpret_cast<Rgb*>(marks.bits()), marks.sizeInBytes() / sizeof(Rgb)),
        [](Rgb colour) { return colour != nanColour && colour != plusInfColour && colour != minusInfColour; },
        0);
    return marks;
}

QString clipLegendOf(const ColourScale& scale, bool isBrief) {
    if (!scale.isClipped())
        return {};
    if (isBrief)
        return "&nbsp; <b>" + QObject::tr("Clipped") + "</b>";
    QStringList ends;
    QStringList extremes;
    for (const auto& [value, end] : {std::pair(scale.below, scale.low), std::pair(scale.above, scale.high)}) {
        if (value) {
            ends << QString::number(end, 'g', 4);
            extremes << overflowText(*value, scale);
        }
    }
    const bool isSymmetric = ends.size() == 2 && scale.low == -scale.high;
    const QString both = QObject::tr(" and ");
    return "&nbsp; " + QObject::tr("<b>Clipped</b> at %1 · values reach %2")
                           .arg(isSymmetric ? "±" + ends.last() : ends.join(both), extremes.join(both));
}

QString legendOf(const ColourScale& scale, const ValueRange& range, DType dtype) {
    QString legend;
    const auto explain = [&](bool occurs, Rgb colour, const QString& meaning) {
        if (occurs)
            legend += QString("&nbsp; <font color='%1'>■</font> %2").arg(QColor(colour).name(), meaning);
    };
    explain(range.hasGaps || (range.hasNan && scale.isNanMissing), missingColour, QObject::tr("missing"));
    explain(range.hasNan && !scale.isNanMissing, nanColour,
            dtypeKind(dtype) == DTypeKind::Time ? "NaT" : "NaN");
    explain(range.hasPlusInf, plusInfColour, "+Inf");
    explain(range.hasMinusInf, minusInfColour, "−Inf");
    explain(scale.logarithmic && range.low <= 0, notPositiveColour, "≤ 0");
    return legend;
}

QString poolingLegendOf(const Plane& plane) {
    if (plane.rowBin == 1 && plane.columnBin == 1)
        return {};
    const QString rows = plane.cells.rows > 1 ? shownText(formatCount(plane.rowBin)) + " × " : QString();
    return "&nbsp; " + (plane.isComplete() ? QObject::tr("Pooled: %1 cells a pixel")
                                           : QObject::tr("Sampled: one of each %1 cells"))
                           .arg(rows + shownText(formatCount(plane.columnBin)));
}

QLabel* legendLabel() {
    auto* label = new QLabel;
    label->setObjectName("legend");
    label->setTextFormat(Qt::RichText);
    label->setMinimumWidth(1);
    label->setFixedHeight(label->fontMetrics().height() + 2);
    return label;
}

QString channelLegendOf(const ColourScale& scale) {
    return (scale.logarithmic ? QObject::tr("Each channel runs from %1 to %2, on a log scale")
            : scale.linearWithin > 0
                ? QObject::tr("Each channel runs from %1 to %2, on a symmetric log scale")
                : QObject::tr("Each channel runs from %1 to %2"))
        .arg(scale.low)
        .arg(scale.high);
}

} // namespace tg::ui
