#include "ui/widgets/samples/pixel_canvas.h"

#include "core/array/convert.h"
#include "ui/state/display_settings.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QMouseEvent>
#include <QPainter>

namespace tg::ui {

PixelCanvas::PixelCanvas() {
    setObjectName("pixels");
    setMouseTracking(true);
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.75);
    setFont(small);
}

void PixelCanvas::setContent(Content content) {
    m_content = std::move(content);
    fit();
    m_drawn = fittedIn(rect(), m_content.picture.size());
    if (m_content.hasValues())
        readOut();
    m_pointer.reset();
}

void PixelCanvas::setShowsMask(bool shown) {
    m_showsMask = shown;
    update();
}

void PixelCanvas::setShowsValues(bool shown) {
    m_showsValues = shown;
    fit();
}

QString PixelCanvas::textAt(int64_t row, int64_t column, bool exact) const {
    if (m_content.isMask)
        return QString::fromStdString(m_content.mask->textAt(row, column)).replace(u", "_qs, u"\n"_qs);
    const Block& values = m_content.values;
    QStringList lines;
    for (int64_t channel = 0; channel < m_content.layout.channels; ++channel) {
        const int64_t at = m_content.layout.position(row, column, channel);
        double value = 0;
        toDoubles(values.dtype, values.data.data() + at * dtypeSize(values.dtype), {&value, 1});
        lines << (exact || dtypeKind(values.dtype) != DTypeKind::Float
                      ? QString::fromStdString(values.textAt(at))
                  : m_content.isNearOne ? QString::number(value, 'f', 2)
                                        : QString::number(value, 'g', 3));
    }
    return lines.join(u'\n');
}

void PixelCanvas::fit() {
    const ImageLayout& layout = m_content.layout;
    int64_t cell = 0;
    if (m_showsValues && !m_content.picture.isNull() && m_content.hasValues()) {
        // Measuring a large sample would hold the window up, so allow there for the longest number.
        constexpr int64_t mostMeasured = 4096;
        qsizetype longest = layout.values() > mostMeasured ? 1 + 3 * dtypeSize(m_content.values.dtype) : 1;
        for (int64_t i = 0; layout.values() <= mostMeasured && i < layout.height * layout.width; ++i) {
            for (const QString& line : textAt(i / layout.width, i % layout.width, false).split(u'\n'))
                longest = std::max(longest, line.size());
        }
        cell = std::max<int64_t>(fontMetrics().horizontalAdvance(u'0') * longest,
                                 fontMetrics().height() * layout.channels) +
               3;
    }
    const auto pixels = [&](int64_t cells) {
        return static_cast<int>(std::min<int64_t>(cells * cell, QWIDGETSIZE_MAX));
    };
    setMinimumSize(pixels(layout.width), pixels(layout.height));
    update();
}

void PixelCanvas::paintEvent(QPaintEvent* event) {
    const QImage& picture = m_content.picture;
    if (picture.isNull())
        return;
    QPainter painter(this);
    // A picture that was pooled to fit is soon replaced by one with a cell for each value.
    if (m_showsValues && m_content.hasValues() && picture.width() == m_content.layout.width &&
        picture.height() == m_content.layout.height)
        return drawValues(painter, event->rect());
    m_drawn = drawFitted(painter, rect(), picture);
    if (m_showsMask && !m_content.overlay.isNull()) {
        painter.setOpacity(usualMaskOpacity / 100.0);
        painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
        painter.drawImage(m_drawn, m_content.overlay);
    }
}

void PixelCanvas::drawValues(QPainter& painter, const QRect& exposed) {
    const QImage& picture = m_content.picture;
    m_drawn = fittedIn(rect(), picture.size());
    const double cell = static_cast<double>(m_drawn.width()) / picture.width();
    const QRect seen = exposed.intersected(m_drawn).translated(-m_drawn.topLeft());
    // Cell by cell, since the whole is more than Qt can scale to.
    for (int row = static_cast<int>(seen.top() / cell); row < picture.height() && row * cell <= seen.bottom();
         ++row) {
        for (int column = static_cast<int>(seen.left() / cell);
             column < picture.width() && column * cell <= seen.right(); ++column) {
            const QRectF area(m_drawn.left() + column * cell, m_drawn.top() + row * cell, cell, cell);
            const int grey = qGray(picture.pixel(column, row));
            painter.fillRect(area, picture.pixelColor(column, row));
            painter.setPen(grey > 128 ? Qt::black : grey == 0 ? Qt::gray : Qt::white);
            painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, textAt(row, column, false));
        }
    }
}

void PixelCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (m_content.picture.isNull() || !m_drawn.contains(event->pos()))
        return;
    m_pointer = event->pos();
    if (!m_content.hasValues()) {
        Q_EMIT valuesWanted();
        return;
    }
    readOut();
    m_pointer.reset();
}

void PixelCanvas::readOut() {
    if (!m_pointer || !m_drawn.contains(*m_pointer))
        return;
    const QPoint at = *m_pointer - m_drawn.topLeft();
    const int64_t row = at.y() * m_content.layout.height / m_drawn.height();
    const int64_t column = at.x() * m_content.layout.width / m_drawn.width();
    QString text = tr("Row %1, column %2 = %3")
                       .arg(row)
                       .arg(column)
                       .arg(textAt(row, column, true).replace(u'\n', u", "_qs));
    if (m_content.mask && !m_content.isMask)
        text += tr(" · mask %1").arg(QString::fromStdString(m_content.mask->textAt(row, column)));
    Q_EMIT readout(text);
}

} // namespace tg::ui
