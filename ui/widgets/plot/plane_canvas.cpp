#include "ui/widgets/plot/plane_canvas.h"

#include "core/render/gaps.h"
#include "core/render/picture.h"
#include "core/render/pooling/clipped_bins.h"
#include "ui/widgets/qimage.h"

#include <QPainter>

namespace tg::ui {

PlaneCanvas::PlaneCanvas(bool hasSquareCells) : Canvas(hasSquareCells) {}

std::vector<PlaneCanvas::Layer> PlaneCanvas::paintLayers(const std::vector<PlanePtr>& planes,
                                                         const ColourScale& scale) {
    std::vector<Layer> layers;
    layers.reserve(planes.size());
    for (const PlanePtr& plane : planes)
        layers.push_back({plane, toQImage(paintPlane(*plane, scale))});
    Layer& finest = layers.back();
    for (const ClippedBin& bin : clippedBins(*finest.plane, planes.front()->range, scale))
        finest.outliers.push_back(bin.cells);
    if (!finest.outliers.empty())
        finest.nonFinite = nonFinitePixelsOf(finest.image, finest.plane->range);
    return layers;
}

std::vector<CellRect> PlaneCanvas::outliers() const {
    return m_layers.empty() ? std::vector<CellRect>() : m_layers.back().outliers;
}

void PlaneCanvas::pinpoint(const CellRect& bin, const CellRect& cell) {
    if (!m_layers.empty())
        std::ranges::replace(m_layers.back().outliers, bin, cell);
    if (bin.contains(pointedCell().row, pointedCell().column) && !pointedCell().isEmpty())
        point(cell);
}

CellRect PlaneCanvas::cellMeantAt(QPointF pixel) const {
    // Nobody can hit a cell of a pixel or two, so all of its ring stands for it.
    for (const CellRect& cells : outliers()) {
        const QRectF place = pixelsOf(cells);
        if (std::min(place.width(), place.height()) < 3 &&
            place.adjusted(-ringRadius, -ringRadius, ringRadius, ringRadius).contains(pixel))
            return {cells.row, cells.column, 1, 1};
    }
    return Canvas::cellMeantAt(pixel);
}

void PlaneCanvas::drawMarks(QPainter& painter) const {
    painter.save();
    painter.setClipRect(area().adjusted(-ringRadius - 2, -ringRadius - 2, ringRadius + 2, ringRadius + 2));
    for (const CellRect& cells : outliers()) {
        // A cell with room for its number needs none, and it would pass for the mark of a match.
        if (const QRectF place = pixelsOf(cells);
            place.intersects(area()) && (place.width() < 60 || place.height() < 20))
            drawRing(painter, place.intersected(area().adjusted(-20, -20, 20, 20)));
    }
    painter.restore();
    // Where the cells have room for numbers, no ring covers one whole.
    if (!m_layers.empty() && !m_layers.back().nonFinite.isNull() && viewport().scale().height() < 12)
        drawCells(painter, m_layers.back().plane->cells, m_layers.back().nonFinite, false);
    Canvas::drawMarks(painter);
}

void PlaneCanvas::drawOver(QPainter& painter) const {
    for (const Layer& layer : m_layers)
        drawCells(painter, layer.plane->cells, layer.image, true);
    if (!m_mask.isNull() && !m_layers.empty()) {
        painter.setOpacity(m_maskOpacity);
        drawCells(painter, m_maskCells, m_mask, false);
        painter.setOpacity(1);
    }
    if (!m_layers.empty() && m_layers.back().plane->exact)
        drawNumbers(painter, m_layers.back());
}

void PlaneCanvas::setLayers(std::vector<Layer> layers, std::optional<ColourScale> scale) {
    m_layers = std::move(layers);
    m_scale = scale;
    redrawNow();
}

void PlaneCanvas::setMask(const CellRect& cells, const QImage& image) {
    m_maskCells = cells;
    m_mask = image;
    redrawNow();
}

void PlaneCanvas::setMaskOpacity(double opacity) {
    m_maskOpacity = opacity;
    redrawNow();
}

void PlaneCanvas::drawCells(QPainter& painter, const CellRect& cells, const QImage& image,
                            bool isOpaque) const {
    // Only the pixels in sight: when zoomed in, the whole picture is beyond QPainter's coordinates.
    const QRectF whole = pixelsOf(cells);
    const QRectF inSight = whole.intersected(area());
    const QSizeF pixel(whole.width() / image.width(), whole.height() / image.height());
    if (inSight.isEmpty() || std::max(pixel.width(), pixel.height()) > 8000)
        return;
    const QPointF offset = inSight.topLeft() - whole.topLeft();
    const QRect source = QRectF(offset.x() / pixel.width(), offset.y() / pixel.height(),
                                inSight.width() / pixel.width(), inSight.height() / pixel.height())
                             .toAlignedRect()
                             .intersected(image.rect());
    const QRectF target(whole.left() + source.left() * pixel.width(),
                        whole.top() + source.top() * pixel.height(), source.width() * pixel.width(),
                        source.height() * pixel.height());
    if (isOpaque && image.hasAlphaChannel())
        painter.fillRect(inSight, palette().base());
    drawPixels(painter, target, plot().rowsRunUpward() ? image.mirrored() : image, source);
}

/// With `digits` of 0, exactly. Integers are never rounded.
QString PlaneCanvas::cellText(const Plane& plane, int64_t row, int64_t column, int digits) const {
    const Block& block = *plane.exact;
    const DTypeKind kind = dtypeKind(block.dtype);
    QStringList lines;
    if (plane.range.isNanMissing && plane.channels == 1 &&
        std::isnan(plane.values[row * plane.width() + column]))
        return {};
    for (int64_t channel = 0; channel < plane.channels; ++channel) {
        const double value = plane.values[(channel * plane.height() + row) * plane.width() + column];
        if (isGap(value))
            lines << QString();
        else if (kind == DTypeKind::Complex || kind == DTypeKind::Bool ||
                 (kind == DTypeKind::Float && digits > 0))
            lines << QString::number(value, 'g', digits > 0 ? digits : 7);
        else
            lines << QString::fromStdString(
                block.textAt(spec().positionIn(block.shape, row, column, channel)));
    }
    return lines.join(u'\n');
}

void PlaneCanvas::drawNumbers(QPainter& painter, const Layer& layer) const {
    const Plane& plane = *layer.plane;
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.9);
    const QFontMetricsF metrics(small);
    const QSizeF room = viewport().scale() - QSizeF(4, 2);
    if (room.height() < metrics.height() * static_cast<double>(plane.channels) ||
        room.width() < metrics.horizontalAdvance("000") ||
        plane.channels != spec().along(spec().channelAxis).count)
        return;

    std::vector<CellRect> cells;
    const CellRect seen = viewport().visibleCells();
    for (int64_t row = seen.row; row < seen.row + seen.rows; ++row) {
        for (int64_t column = seen.column; column < seen.column + seen.columns; ++column) {
            if (plane.cells.contains(row, column))
                cells.push_back({row, column, 1, 1});
        }
    }
    // All the cells get as many digits as the longest has room for.
    for (const int digits : {0, 4, 3}) {
        QStringList texts;
        for (const CellRect& cell : cells) {
            texts << cellText(plane, cell.row - plane.cells.row, cell.column - plane.cells.column, digits);
            if (metrics.size(0, texts.last()).width() > room.width()) {
                texts.clear();
                break;
            }
        }
        painter.setFont(small);
        for (qsizetype i = 0; i < texts.size(); ++i) {
            // Cut off at the plot's edge, -0.5014 would read as 5014.
            QRectF place({}, metrics.size(0, texts[i]));
            place.moveCenter(pixelsOf(cells[i]).center());
            if (!area().contains(place))
                continue;
            const QRgb under = layer.image.pixel(static_cast<int>(cells[i].column - plane.cells.column),
                                                 static_cast<int>(cells[i].row - plane.cells.row));
            painter.setPen(qGray(qAlpha(under) < 128 ? palette().base().color().rgb() : under) > 135
                               ? Qt::black
                               : Qt::white);
            painter.drawText(pixelsOf(cells[i]), Qt::AlignCenter, texts[i]);
        }
        if (!texts.isEmpty())
            return;
    }
}

} // namespace tg::ui
