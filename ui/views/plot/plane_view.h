#pragma once

#include "ui/views/plot/plot_view.h"
#include "ui/widgets/plot/mask_overlay.h"

namespace tg::ui {

class PlaneCanvas;

/// A heatmap fills the canvas and spans the data's range. An image has square cells, may have
/// colour channels, and spans the range that its dtype has by convention.
class PlaneView : public PlotView {
public:
    enum class Kind { Heatmap, Image };

    PlaneView(Kind kind, JobRunner& jobs, Mode mode = Mode::Standalone);

    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override { return PlotView::isBusy() || m_painting.isRunning() || m_mask->isBusy(); }
    void setCompanions(const std::vector<FoundCompanion>& companions) override { m_mask->choose(companions); }
    std::shared_ptr<Figure> figure() override;
    DisplaySettings display() const override;
    void setDisplay(const DisplaySettings& settings) override;
    void styleExport(ExportRequest& request) const override;

private:
    PlaneView(Kind kind, JobRunner& jobs, Mode mode, PlaneCanvas* canvas);
    void draw() override;
    bool showsPhotograph() const override;
    void loadOverlay() override { m_mask->follow(shown()); }
    Readout::Suffix readoutSuffix(const CellRect& cell) const override;
    void stopPainting();
    /// If the pointer is on the ring of a pooled bin, finds the cell that it is for.
    void pinpointOutlier();

    Kind m_kind;
    PlaneCanvas* m_canvas;
    LatestJob m_painting;
    LatestJob m_pinpointing;
    MaskOverlay* m_mask;
    /// What was last sent to be painted.
    std::vector<PlanePtr> m_planes;
    ColourScale m_scale;
};

} // namespace tg::ui
