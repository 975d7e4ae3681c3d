#include "ui/views/scatter/scatter_canvas.h"

#include "core/render/picture.h"

#include <cfloat>

namespace tg::ui {
namespace {

constexpr int64_t placesAlongSide = 1 << 20;

/// With a margin, so that no dot is cut by an axis.
ColourScale paddedScale(const ValueRange& range) {
    ColourScale scale = scaleFor({}, range);
    const double margin = scale.high / 30 - scale.low / 30;
    scale.low = std::max(scale.low - margin, -DBL_MAX);
    scale.high = std::min(scale.high + margin, DBL_MAX);
    return scale;
}

} // namespace

ScatterCanvas::ScatterCanvas() : Canvas(false) {
    setKind(Kind::Continuous);
    setPlane({wholeBox({placesAlongSide, placesAlongSide}), 0, 1});
}

void ScatterCanvas::setRanges(const ValueRange& x, const ValueRange& y) {
    m_x = paddedScale(x);
    m_y = paddedScale(y);
    redrawNow();
}

void ScatterCanvas::setX(DType dtype, const QString& title) {
    m_xType = dtype;
    m_xTitle = title;
}

std::pair<ColourScale, ColourScale> ScatterCanvas::scalesOver(const QRectF& place) const {
    const auto part = [](const ColourScale& whole, double from, double to) {
        ColourScale scale{.low = std::lerp(whole.low, whole.high, from / placesAlongSide),
                          .high = std::lerp(whole.low, whole.high, std::min(1.0, to / placesAlongSide))};
        if (scale.low >= scale.high)
            scale.high = std::nextafter(scale.low, INFINITY);
        return scale;
    };
    return {part(m_x, place.left(), place.right()), part(m_y, place.top(), place.bottom())};
}

QPointF ScatterCanvas::pixelOfPair(double x, double y) const {
    return pixelOf(QPointF(fractionOf(x, m_x), fractionOf(y, m_y)) * placesAlongSide);
}

void ScatterCanvas::setDots(std::shared_ptr<const Dots> dots) {
    m_dots = std::move(dots);
    redrawNow();
}

Rgb ScatterCanvas::colourOfCount(int64_t count, int64_t most) {
    // The darkest colours would be lost on a dark theme.
    constexpr int darkest = 80;
    const double share = most > 1 ? std::log(count) / std::log(most) : 0;
    return coloursOf(ColourMap::Viridis)[darkest + std::lround(share * (255 - darkest))];
}

QImage ScatterCanvas::imageOf(const PairCounts& grid) {
    QImage image(static_cast<int>(grid.size.width), static_cast<int>(grid.size.height),
                 QImage::Format_ARGB32);
    if (image.isNull())
        throw std::bad_alloc();
    std::ranges::transform(grid.counts, reinterpret_cast<QRgb*>(image.bits()),
                           [&](int64_t count) { return count > 0 ? colourOfCount(count, grid.most) : 0; });
    return image.mirrored();
}

void ScatterCanvas::redraw(Viewport& viewport) {
    plot().showPoints([&] { return scalesOver(viewport.visible()); }, m_xType, m_xTitle, viewport);
}

void ScatterCanvas::drawOver(QPainter& painter) const {
    if (!m_dots)
        return;
    const QRectF whole =
        QRectF(pixelOf(m_dots->place.topLeft()), pixelOf(m_dots->place.bottomRight())).normalized();
    const QImage& image = m_dots->image;
    if (whole.width() > 8000 || whole.height() > 8000)
        return;
    constexpr int64_t mostDiscs = 3000;
    if (m_dots->grid.inside > mostDiscs)
        return drawPixels(painter, whole, image, image.rect());
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (int row = 0; row < image.height(); ++row) {
        const auto* pixels = reinterpret_cast<const QRgb*>(image.constScanLine(row));
        for (int column = 0; column < image.width(); ++column) {
            if (pixels[column] == 0)
                continue;
            painter.setBrush(QColor(pixels[column]));
            const QPointF offset((column + 0.5) * whole.width() / image.width(),
                                 (row + 0.5) * whole.height() / image.height());
            painter.drawEllipse(whole.topLeft() + offset, 3.0, 3.0);
        }
    }
    painter.restore();
}

} // namespace tg::ui
