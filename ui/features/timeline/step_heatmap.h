#pragma once

#include "ui/features/timeline/timeline_frame.h"

#include <QAbstractScrollArea>

namespace tg::ui {

class ShadePalette;

/// Tensors by steps. It shows them all until it is zoomed, and holds its selection by name, so that this
/// outlasts new steps, a filter and another order.
class StepHeatmap : public QAbstractScrollArea {
    Q_OBJECT

public:
    StepHeatmap();

    /// Null clears it.
    void setFrame(TimelineFramePtr frame);
    const TimelineFramePtr& frame() const { return m_frame; }

    /// An empty `file` leaves the step as it is. Neither need be in the frame yet.
    void select(const std::string& name, const std::string& file);
    bool selects(const std::string& name, const std::string& file) const {
        return m_name == name && m_file == file;
    }
    std::optional<TimelineSpot> current() const { return m_current; }
    /// Those that are pinned, and the current one.
    std::vector<int64_t> selectedLines() const;

    /// Keeps the current cell in sight.
    void zoom(double factor);
    /// In the viewport.
    QRectF rectOf(const TimelineSpot& spot) const;

Q_SIGNALS:
    void selectionChanged();
    /// The user wants to see the tensor at that step.
    void activated(const tg::ui::TimelineSpot& spot);
    void hovered(const std::optional<tg::ui::TimelineSpot>& spot);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    bool hasCells() const { return m_frame && !m_frame->shades.cells.empty(); }
    void layOut();
    void findCurrent();
    void reveal();
    void moveTo(const TimelineSpot& spot);
    void togglePin();
    void zoomAbout(double factor, const TimelineSpot& anchor);
    CellRect inSight() const;
    /// Where cells are too small to aim at, the worst one nearby. Left of the cells, the current step.
    std::optional<TimelineSpot> spotAt(QPointF point) const;

    void drawCells(QPainter& painter, const ShadePalette& colours) const;
    void drawFigures(QPainter& painter, const ShadePalette& colours) const;
    void drawNames(QPainter& painter) const;
    void drawSteps(QPainter& painter) const;

    TimelineFramePtr m_frame;
    std::string m_name;
    std::string m_file;
    std::vector<std::string> m_pinned;
    std::optional<TimelineSpot> m_current;

    double m_zoom = 1;
    double m_mostZoom = 1;
    int m_namesWidth = 0;
    QRect m_grid;
};

} // namespace tg::ui
