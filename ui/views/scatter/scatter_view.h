#pragma once

#include "core/render/scatter.h"
#include "ui/support/jobs.h"
#include "ui/views/view.h"

class QLabel;

namespace tg::ui {

class ScatterCanvas;

/// Every value of the array on show against that of its companion, paired in row-major order.
class ScatterView : public View {
public:
    explicit ScatterView(JobRunner& jobs);

    bool accepts(const ArrayRef& shown) const override;
    bool isListed(const ArrayRef&) const override { return false; }
    int suitability(const ArrayRef&, const Slice&) const override { return -1; }
    void setCompanions(const std::vector<FoundCompanion>& companions) override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override { return m_summarising.isRunning() || m_counting.isRunning(); }
    std::shared_ptr<Figure> figure() override;

    DisplaySettings display() const override;
    void setDisplay(const DisplaySettings& settings) override;
    void cancelReadout() override { m_readout.cancel(); }

private:
    void count();
    void stop(const Error& error);
    void showLegend();
    void showReadout();

    ScatterCanvas* m_canvas;
    QLabel* m_legend;
    ArrayRef m_chosenX;
    ArrayRef m_x;
    ArrayRef m_y;
    /// Both with one axis.
    ArrayPtr m_flatX;
    ArrayPtr m_flatY;
    std::optional<PairSummary> m_summary;
    /// What was last sent to be counted.
    QRectF m_place;
    QSize m_bins;
    LatestJob m_summarising;
    LatestJob m_counting;
    LatestJob m_readout;
};

} // namespace tg::ui
