#pragma once

#include "core/render/mask.h"
#include "ui/state/companions.h"
#include "ui/widgets/cell_text.h"

#include <QWidget>

class QLabel;
class QSlider;

namespace tg::ui {

class PlaneCanvas;

/// Draws a mask over some canvases, and is the bar with its opacity and legend. Without a mask it hides.
class MaskOverlay : public QWidget {
    Q_OBJECT

public:
    MaskOverlay(JobRunner& jobs, const std::vector<PlaneCanvas*>& canvases);

    /// Takes the mask among them, from the next `follow` on.
    void choose(const std::vector<FoundCompanion>& companions);
    /// Reads the labels over what the canvases have in sight of `image`.
    void follow(const ArrayRef& image);
    void clear();
    bool isBusy() const;

    /// Nothing without a mask.
    std::optional<int> opacity() const;
    void setOpacity(std::optional<int> percent);
    /// Markup.
    QString legend() const;
    Readout::Suffix labelAt(const PlaneCanvas& canvas, const CellRect& cell) const;

Q_SIGNALS:
    void opacityChanged();

private:
    struct Request {
        ArrayPtr mask;
        ArrayPtr image;
        PlaneSpec spec;
        CellRect cells;
        int64_t width = 0;
        int64_t height = 0;

        bool operator==(const Request&) const = default;
    };

    struct Layer {
        Layer(PlaneCanvas* over, JobRunner& jobs) : canvas(over), job(jobs) {}

        PlaneCanvas* canvas;
        LatestJob job;
        Request request;
        std::vector<int64_t> listed;
        std::optional<Error> error;
    };

    void read(Layer& layer);
    void showLegend();

    ArrayRef m_mask;
    QString m_title;
    std::list<Layer> m_layers;
    QSlider* m_opacity;
    QLabel* m_legend;
};

} // namespace tg::ui
