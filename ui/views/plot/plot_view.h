#pragma once

#include "core/render/gaps.h"
#include "ui/views/view.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/plot/canvas.h"
#include "ui/widgets/plot/frame_predictor.h"
#include "ui/widgets/plot/plane_loader.h"
#include "ui/widgets/plot/scale_controls.h"

class QLabel;

namespace tg::ui {

class ElidedLabel;
class ProfilePanel;
class SelectionSummary;

/// A plot of an array, with its controls, its readout and the reading of what is in sight. The overview
/// covers the whole plane; the detail is read when zooming outruns it.
class PlotView : public View {
    Q_OBJECT

public:
    /// An Embedded plot has no bar, hints or buttons, and may be small. The widget around it sets its colours
    /// with `setDisplay`, and may work `profileToggle`.
    enum class Mode { Standalone, Embedded };

    /// Null until the first picture has been read.
    const PlanePtr& overview() const { return m_overview.plane(); }
    /// Makes a plain drag select, as it does with Shift.
    void setSelecting(bool selecting) { m_canvas->setSelecting(selecting); }

    QToolButton* profileToggle() const override;
    bool accepts(const ArrayRef& shown) const override { return isPlottable(*shown.array); }
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override {
        return m_overview.isWaiting() || m_detail.isWaiting() || m_rows.isLoading() || m_columns.isLoading();
    }
    std::optional<CellRect> selection() const override { return m_canvas->selection(); }
    std::shared_ptr<Figure> figure() override;

    DisplaySettings display() const override;
    void setDisplay(const DisplaySettings& settings) override;
    void cancelReadout() override { m_readout.cancel(); }
    void markCell(const CellRect& cell) override { m_canvas->mark(cell); }
    std::optional<ColourScale> scale() const override { return m_scale; }

protected:
    PlotView(Traits traits, JobRunner& jobs, Canvas* canvas, std::optional<ColourMap> map, Mode mode);

    /// The planes, the viewport or the user's choice of scale have changed.
    virtual void draw() = 0;
    /// Shows the range in the controls, and the legend for what the scale cannot place and for the
    /// pooling of the `finest` plane on show.
    void describe(const ColourScale& scale, const ValueRange& range, const Plane& finest);
    /// Reads what is in sight, unless it has that at a resolution that suits the room.
    void load();
    virtual bool showsPhotograph() const { return false; }

    /// `load` has asked for what is in sight.
    virtual void loadOverlay() {}
    virtual Readout::Suffix readoutSuffix(const CellRect&) const { return {}; }

    bool knowsWayUp() const { return m_rows.knowsWayUp(); }
    const ArrayPtr& array() const { return m_shown.array; }
    const ArrayRef& shown() const { return m_shown; }
    /// With the part of complex values that is chosen, and the way to pool.
    PlaneSpec spec() const;
    const PlanePtr& detail() const { return m_detail.plane(); }
    ScaleControls& controls() const { return *m_controls; }

private:
    void loadingFailed(const Error& error);
    void loadRulers();
    void rulerArrived();
    void showReadout();
    void showHint();
    void showSelection();
    void showProfile();

    ArrayRef m_shown;
    Mode m_mode;
    Canvas* m_canvas;
    ScaleControls* m_controls;
    ElidedLabel* m_hint;
    QLabel* m_legend;
    SelectionSummary* m_summary;
    ProfilePanel* m_profiles = nullptr; ///< A line has none.
    FramePredictor m_predictor;
    PlaneLoader m_overview;
    PlaneLoader m_detail;
    RulerLoader m_rows;
    RulerLoader m_columns;
    bool m_prefersIndices = false;
    Readout m_readout;
    std::optional<ColourScale> m_scale;
};

} // namespace tg::ui
