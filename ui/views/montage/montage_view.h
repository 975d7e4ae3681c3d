#pragma once

#include "core/render/gaps.h"
#include "ui/views/montage/montage_canvas.h"
#include "ui/views/view.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/plot/scale_controls.h"

class QLabel;
class QScrollBar;

namespace tg::ui {

class ContextMenu;

/// Every plane along one axis, side by side. It reads only the tiles in sight.
class MontageView : public View {
public:
    explicit MontageView(JobRunner& jobs);

    bool accepts(const ArrayRef& shown) const override {
        return isPlottable(*shown.array) && shown.array->shape.size() >= 2;
    }
    bool isListed(const ArrayRef& shown) const override {
        return accepts(shown) && longAxes(Slice::all(shown.array->shape)) >= 3;
    }
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override { return m_loader.isWaiting() || m_captions.isLoading(); }

    std::shared_ptr<Figure> figure() override;
    DisplaySettings display() const override;
    void setDisplay(const DisplaySettings& settings) override;
    std::optional<ColourScale> scale() const override;

private:
    void load();
    void showPicture();
    void loadingFailed(const Error& error);
    void showPosition();
    void showReadout(std::optional<int64_t> tile, const CellRect& cell);
    void fillMenu(ContextMenu& menu, JobRunner& jobs);
    Slice sliceOf(int64_t tile) const;
    /// A scroll bar counts in int.
    int64_t pixelsPerStep() const;

    ArrayRef m_shown;
    /// What the controls were last set for. It lacks the array, so that this can be let go.
    std::tuple<Location, std::string, DType> m_subject;
    MontageSpec m_spec;
    ScaleControls* m_controls;
    QToolButton* m_perTile;
    MontageCanvas* m_canvas;
    QScrollBar* m_bar;
    QLabel* m_hint;
    QLabel* m_legend;
    MontageLoader m_loader;
    RulerLoader m_captions;
    bool m_prefersIndices = false;
    bool m_isPerTileChosen = false; ///< If not, it is on for filters alone.
    ColourMap m_usualMap = ColourMap::Grey;
    Readout m_readout;
};

} // namespace tg::ui
