#pragma once

#include "ui/state/ruler.h"
#include "ui/views/view.h"
#include "ui/widgets/plot/plane_loader.h"

#include <deque>

class QLabel;

namespace tg::ui {

class LineCanvas;
class ScaleControls;

/// A line for each position on the plane's shorter side, and as many for each companion, on one scale.
class LinesView : public View {
public:
    static constexpr int64_t mostLines = 64;

    explicit LinesView(JobRunner& jobs);

    bool accepts(const ArrayRef& shown) const override;
    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    void setCompanions(const std::vector<FoundCompanion>& companions) override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override;
    std::shared_ptr<Figure> figure() override;

    DisplaySettings display() const override;
    void setDisplay(const DisplaySettings& settings) override;
    void markCell(const CellRect& cell) override;
    void cancelReadout() override { m_readout.cancel(); }
    std::optional<ColourScale> scale() const override { return m_scale; }

private:
    /// The lines of one array: the rows of `spec`.
    struct Bundle {
        ArrayPtr array;
        PlaneSpec spec;
        QString name;
    };

    struct Loaders {
        Loaders(JobRunner& jobs, const std::function<void()>& arrived,
                const std::function<void(const Error&)>& failed)
            : overview(jobs, arrived, failed, PlaneLoader::For::Lines),
              detail(jobs, arrived, failed, PlaneLoader::For::Lines), names(jobs, arrived) {}

        PlaneLoader overview;
        PlaneLoader detail;
        RulerLoader names;
    };

    /// Throws Usage if a companion does not fit, and Unsupported if the lines are too many.
    std::vector<Bundle> bundlesOf(const ArrayRef& shown, const PlaneSpec& spec) const;
    void checkCoordinates();
    void load();
    void draw();
    QStringList lineNames() const;
    void showReadout();

    JobRunner& m_jobs;
    ScaleControls* m_controls;
    LineCanvas* m_canvas;
    QLabel* m_legend;
    ArrayRef m_shown;
    std::vector<ArrayRef> m_others;
    std::vector<Bundle> m_bundles;
    std::deque<Loaders> m_loaders; ///< One for each bundle.
    RulerLoader m_x;
    LatestJob m_checking;
    LatestJob m_readout;
    bool m_prefersIndices = false;
    bool m_isTransposed = false;
    std::optional<ColourScale> m_scale;
};

} // namespace tg::ui
