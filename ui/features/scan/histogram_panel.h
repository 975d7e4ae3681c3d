#pragma once

#include "ui/features/scan/histogram_plot.h"
#include "ui/features/scan/histogram_request.h"
#include "ui/features/scan/scans.h"

#include <QTimer>

class QComboBox;
class QPushButton;

namespace tg::ui {

/// The inspector's histogram. It reads only once the picture has been drawn, and has not changed for a
/// moment.
class HistogramPanel : public QWidget {
    Q_OBJECT

public:
    HistogramPanel(Workbench& workbench, Scans& scans);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// Its array is null if there are no numbers on show.
    HistogramRequest wanted() const;
    /// The view's scale, unless it is of other numbers than the histogram counts.
    std::optional<ColourScale> scale() const;
    void follow();
    void compute();
    void arrive(const Result<HistogramAnswer>& outcome);
    void setRange(const std::optional<std::pair<double, double>>& range);

    Workbench& m_workbench;
    Scans& m_scans;
    QComboBox* m_extent;
    QComboBox* m_clip;
    QPushButton* m_compute;
    HistogramPlot* m_plot;
    HistogramRequest m_request;
    std::weak_ptr<const Array> m_allowed; ///< A costly array that the user has asked to be read.
    /// The range that the clip last gave each array, by its source and name. It goes on doing so until the
    /// user sets another.
    std::map<std::pair<Location, std::string>, std::optional<std::pair<double, double>>> m_clipped;
    QTimer m_debounce;
    LatestJob m_computing;
};

} // namespace tg::ui
