#pragma once

#include "ui/features/timeline/timeline_frame.h"
#include "ui/widgets/plot/plot_widget.h"

namespace tg::ui {

/// The measure of some tensors, against the numbers of the steps.
class StepCurves : public PlotWidget {
    Q_OBJECT

public:
    StepCurves();

    /// A null `frame` clears it.
    void setCurves(TimelineFramePtr frame, std::vector<int64_t> lines, int64_t markedStep);
    void setLogarithmic(bool isOn);

Q_SIGNALS:
    /// As those of StepHeatmap.
    void activated(const tg::ui::TimelineSpot& spot);
    void hovered(const std::optional<tg::ui::TimelineSpot>& spot);

protected:
    void redrawNow() override;
    void drawOver(QPainter& painter) const override;
    void drawMarks(QPainter& painter) const override;
    bool event(QEvent* event) override;

private:
    std::optional<ColourScale> scaleOfCurves() const;
    /// On the curve that is nearest at that step.
    std::optional<TimelineSpot> spotAt(QPointF point) const;

    TimelineFramePtr m_frame;
    std::vector<int64_t> m_lines;
    int64_t m_markedStep = 0;
    bool m_isLogarithmic = false;
    /// One for each of `m_lines`, as the plot takes them.
    std::vector<QPolygonF> m_curves;
    Viewport m_viewport;
};

} // namespace tg::ui
