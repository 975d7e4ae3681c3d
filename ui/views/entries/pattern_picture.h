#pragma once

#include "core/render/plane.h"

#include <QWidget>

namespace tg::ui {

/// A mark wherever a sparse array has an entry, large enough to see however large the array is.
class PatternPicture : public QWidget {
public:
    PatternPicture();

    /// The most bins that are worth drawing.
    static constexpr Resolution resolution{256, 256};

    void setPattern(Plane pattern);
    /// Rings one cell, or none if it is empty.
    void highlight(const CellRect& cell);
    /// The bins that have a mark.
    const std::vector<QPoint>& marks() const { return m_marks; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Plane m_pattern;
    std::vector<QPoint> m_marks;
    CellRect m_highlighted;
};

} // namespace tg::ui
