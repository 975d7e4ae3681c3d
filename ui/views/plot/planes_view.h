#pragma once

#include "ui/views/view.h"
#include "ui/widgets/cell_text.h"

class QComboBox;
class QLabel;

namespace tg::ui {

class MaskOverlay;
class ProfilePanel;
class ScaleControls;
class Section;

/// Three planes through one cell of a volume, on one scale. The volume has the rows and columns of the
/// slice, and one axis with a slider as its depth.
class PlanesView : public View {
public:
    explicit PlanesView(JobRunner& jobs);

    bool accepts(const ArrayRef& shown) const override;
    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef&, const Slice&) const override { return -1; }
    void placeSliders(const Array& array, SliceState& state) const override;
    void setCompanions(const std::vector<FoundCompanion>& companions) override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override;
    QToolButton* profileToggle() const override;
    std::shared_ptr<Figure> figure() override;

    DisplaySettings display() const override;
    void setDisplay(const DisplaySettings& settings) override;
    void markCell(const CellRect& cell) override;
    void cancelReadout() override { m_readout.cancel(); }
    std::optional<ColourScale> scale() const override { return m_scale; }

private:
    void connectSections();
    void offerDepths();
    void showSections();
    void moveCrosshair(size_t section);
    void showReadout(const Section& section);
    void draw();

    ArrayRef m_shown;
    SliceState m_state;
    /// The crosshair in the first section. Its depth is the slider's position.
    CellRect m_cursor;
    int m_depth = noAxis;
    bool m_isPlacing = false;
    ScaleControls* m_controls;
    QComboBox* m_depths;
    QLabel* m_value;
    QLabel* m_legend;
    QString m_key; ///< The part of the legend that holds for all sections.
    /// Rows by columns, depth by columns, and depth by rows.
    std::array<Section*, 3> m_sections{};
    MaskOverlay* m_mask = nullptr;
    ProfilePanel* m_profiles;
    Readout m_readout;
    Readout m_crosshair;
    std::optional<ColourScale> m_scale;
};

} // namespace tg::ui
