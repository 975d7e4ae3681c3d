#include "ui/features/scan/bars.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tg::ui {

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
