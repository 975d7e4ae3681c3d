#pragma once

#include <cstdint>
#include <span>

class QColor;
class QPainter;
class QRectF;

namespace tg::ui {

/// Paints a histogram's counts across `area`. No bin that holds a value is too low to see.
void paintBars(QPainter& painter, const QRectF& area, std::span<const int64_t> counts, bool logarithmic,
               const QColor& colour);

} // namespace tg::ui
