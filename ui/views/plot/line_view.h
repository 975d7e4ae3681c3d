#pragma once

#include "ui/views/plot/plot_view.h"

namespace tg::ui {

class LineCanvas;

/// Values along one axis. Where many share a pixel, it draws their lowest and their highest.
class LineView : public PlotView {
public:
    explicit LineView(JobRunner& jobs, Mode mode = Mode::Standalone);

    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef&, const Slice& slice) const override {
        return longAxes(slice) == 1 ? 5 : 0;
    }

private:
    LineView(JobRunner& jobs, Mode mode, LineCanvas* canvas);
    void draw() override;

    LineCanvas* m_canvas;
};

} // namespace tg::ui
