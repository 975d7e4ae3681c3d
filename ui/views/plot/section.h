#pragma once

#include "ui/views/view.h"
#include "ui/widgets/plot/plane_canvas.h"

class QLabel;

namespace tg::ui {

/// One plane through a volume, with a caption that says where. Its owner gives it the colour scale.
class Section : public QWidget {
public:
    /// `arrived` is called when there is something new to paint.
    Section(JobRunner& jobs, const QString& name, const std::function<void()>& arrived,
            const std::function<void(const Error&)>& failed);

    PlaneCanvas& canvas() const { return *m_canvas; }
    /// `across` is the axis of the volume that the plane lacks.
    void showPlane(const ArrayPtr& array, const PlaneSpec& spec, int across, bool prefersIndices);
    void clear();
    /// Null until it can be painted.
    const Plane* overview() const { return m_rows.knowsWayUp() ? m_overview.plane().get() : nullptr; }
    /// It will have no overview until the user asks.
    bool isBlank() const { return m_overview.isWithheld() && !m_overview.plane(); }
    /// Needs the overview.
    const Plane& finest() const { return m_detail.plane() ? *m_detail.plane() : *m_overview.plane(); }
    void paint(const ColourScale& scale);
    bool isBusy() const;
    /// Nothing if it has no picture, and none is on its way.
    std::optional<Figure::Panel> panel();

private:
    void load();

    std::function<void(const Error&)> m_failed;
    QLabel* m_caption;
    PlaneCanvas* m_canvas;
    ArrayPtr m_array;
    int m_across = noAxis;
    bool m_prefersIndices = false;
    PlaneLoader m_overview;
    PlaneLoader m_detail;
    RulerLoader m_rows;
    RulerLoader m_columns;
    RulerLoader m_place;
    LatestJob m_painting;
    /// What was last sent to be painted.
    std::vector<PlanePtr> m_planes;
    ColourScale m_scale;
};

} // namespace tg::ui
