#pragma once

#include "ui/features/scan/histogram_plot.h"
#include "ui/features/scan/histogram_request.h"
#include "ui/features/workbench.h"

#include <QTimer>

class QComboBox;
class QLabel;
class QPushButton;

namespace tg::ui {

/// The inspector's histogram. It reads only once the picture has been drawn, and has not changed for a
/// moment. It shares the picture's pass where it can, and asks before it reads more than the window may
/// unasked.
class HistogramPanel : public QWidget {
    Q_OBJECT

public:
    explicit HistogramPanel(Workbench& workbench);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// Its array is null if there are no numbers on show.
    HistogramRequest wanted() const;
    /// The view's scale, unless it is of other numbers than the histogram counts.
    std::optional<ColourScale> scale() const;
    void follow();
    /// How much may be read for the request without asking.
    int64_t allowance() const;
    /// An array's first histogram comes with its picture, if that has read all the values for it.
    bool isFirstAndAtHand() const;
    void compute();
    void offer(int64_t bytes);
    void arrive(const Result<HistogramAnswer>& outcome);
    /// Keeps the histogram on show, as that of a version of the source which is no longer there.
    void markStale();
    void setRange(const std::optional<std::pair<double, double>>& range);

    Workbench& m_workbench;
    QComboBox* m_extent;
    QComboBox* m_clip;
    QPushButton* m_compute;
    HistogramPlot* m_plot;
    QLabel* m_note;
    HistogramRequest m_request;
    /// What the histogram on show is of, though perhaps in an earlier version.
    std::tuple<Location, std::string, Box> m_subject;
    /// The request is for a stack that has gained a step since the user made it.
    bool m_hasGrown = false;
    bool m_isOffering = false;
    bool m_isStale = false; ///< As the picture is.
    /// What the user has asked to be read: all of an array that has a stated cost, or else this box of it.
    std::weak_ptr<const Array> m_allowed;
    Box m_allowedBox;
    /// The range that the clip last gave each array, by its source and name. It goes on doing so until the
    /// user sets another.
    std::map<std::pair<Location, std::string>, std::optional<std::pair<double, double>>> m_clipped;
    QTimer m_debounce;
    LatestJob m_computing;
};

} // namespace tg::ui
