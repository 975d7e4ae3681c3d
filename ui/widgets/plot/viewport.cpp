#include "ui/widgets/plot/viewport.h"

#include <algorithm>

namespace tg::ui {
namespace {

/// Room for the longest number.
constexpr double largestCell = 180;

QSizeF sizeOf(const CellRect& cells) {
    return {static_cast<double>(cells.columns), static_cast<double>(cells.rows)};
}

QSizeF times(QSizeF a, QSizeF b) {
    return {a.width() * b.width(), a.height() * b.height()};
}

QSizeF over(QSizeF a, QSizeF b) {
    return {a.width() / b.width(), a.height() / b.height()};
}

} // namespace

void Viewport::reset(int64_t rows, int64_t columns) {
    m_all = {0, 0, std::max<int64_t>(rows, 1), std::max<int64_t>(columns, 1)};
    m_zoom = 1;
    m_corner = {};
}

QSizeF Viewport::scaleAt(double zoom) const {
    QSizeF fitted = over(m_room, sizeOf(m_all));
    if (m_cellShape)
        fitted = fitted.boundedTo({fitted.height() / *m_cellShape, fitted.width() * *m_cellShape});
    return (fitted * zoom).boundedTo({largestCell, largestCell}).expandedTo(fitted);
}

QRectF Viewport::visible() const {
    const QSizeF size = over(m_room, scale()).boundedTo(sizeOf(m_all));
    const QSizeF slack = sizeOf(m_all) - size;
    return {
        QPointF(std::clamp(m_corner.x(), 0.0, slack.width()), std::clamp(m_corner.y(), 0.0, slack.height())),
        size};
}

CellRect Viewport::visibleCells() const {
    const QRectF seen = visible();
    const auto row = std::min(static_cast<int64_t>(seen.top()), m_all.rows - 1);
    const auto column = std::min(static_cast<int64_t>(seen.left()), m_all.columns - 1);
    return {row, column,
            std::clamp(static_cast<int64_t>(std::ceil(seen.bottom())), row + 1, m_all.rows) - row,
            std::clamp(static_cast<int64_t>(std::ceil(seen.right())), column + 1, m_all.columns) - column};
}

QSizeF Viewport::usedRoom() const {
    return times(visible().size(), scale()).expandedTo({4, 4});
}

QSizeF Viewport::fittedRoom() const {
    return times(sizeOf(m_all), scaleAt(1)).expandedTo({4, 4});
}

void Viewport::zoom(double factor, QPointF anchor) {
    const QRectF before = visible();
    const QSizeF fitted = scaleAt(1);
    m_zoom = std::clamp(m_zoom * factor, 1.0,
                        std::max(1.0, largestCell / std::min(fitted.width(), fitted.height())));
    const QSizeF shrink = over(visible().size(), before.size());
    m_corner = anchor - QPointF((anchor.x() - before.left()) * shrink.width(),
                                (anchor.y() - before.top()) * shrink.height());
}

void Viewport::panByPixels(QPointF distance) {
    m_corner = visible().topLeft() - QPointF(distance.x() / scale().width(), distance.y() / scale().height());
}

void Viewport::reveal(int64_t row, int64_t column) {
    const QRectF seen = visible();
    const auto x = static_cast<double>(column);
    const auto y = static_cast<double>(row);
    m_corner = {std::min(x, std::max(seen.left(), x + 1 - seen.width())),
                std::min(y, std::max(seen.top(), y + 1 - seen.height()))};
}

void Viewport::closeInOn(int64_t row, int64_t column) {
    constexpr double readableCell = 56;
    const QSizeF fitted = scaleAt(1);
    m_zoom = std::max(m_zoom, readableCell / std::min(fitted.width(), fitted.height()));
    const QSizeF size = visible().size();
    m_corner = {static_cast<double>(column) + (1 - size.width()) / 2,
                static_cast<double>(row) + (1 - size.height()) / 2};
}

void Viewport::setState(const Zoom& zoom) {
    m_zoom = std::max(1.0, zoom.factor);
    m_corner = {zoom.column, zoom.row};
}

} // namespace tg::ui
