#pragma once

#include "core/render/colours/colour_map.h"
#include "ui/features/scan/histogram_request.h"

#include <QWidget>

#include <cstdint>
#include <span>

namespace tg::ui {

/// A histogram with a handle at each end of the colour range.
class HistogramPlot : public QWidget {
    Q_OBJECT

public:
    HistogramPlot();

    void showHistogram(const HistogramAnswer& answer);
    /// In the histogram's place.
    void showMessage(const QString& text);
    /// Fades it until the next one comes.
    void markOutdated();
    void setLogarithmicCounts(bool logarithmic);
    /// Without one, there are no handles. A line's scale gives heights, and no colours.
    void setScale(const std::optional<ColourScale>& scale, bool givesColours);

    const Histogram& histogram() const { return m_histogram; }
    /// Of two edges, with enough digits to tell them apart.
    std::pair<QString, QString> textsOf(WideFloat low, WideFloat high) const;
    QSize sizeHint() const override;

Q_SIGNALS:
    void rangeChosen(double low, double high);
    void automaticRangeWanted();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    bool hasHandles() const { return m_scale && !m_histogram.counts.empty(); }
    QRectF barArea() const;
    /// From 0 at the left to 1 at the right.
    double shareOf(double value) const;
    double shareAt(double x) const;
    double valueAt(double share) const;
    void moveHandle(double share);
    void paintHandles(QPainter& painter) const;
    QString toolTipAt(double x) const;

    Histogram m_histogram;
    DType m_dtype = DType::Float64;
    QString m_message;
    std::optional<ColourScale> m_scale;
    std::optional<ColourScale> m_symmetricLog;
    bool m_hasLogarithmicValues = false;
    bool m_hasWholeNumbers = false;
    bool m_givesColours = true;
    bool m_hasLogarithmicCounts = false;
    bool m_isOutdated = false;
    bool m_holdsHigh = true; ///< Which handle the mouse and the keys move.
};

/// Paints a histogram's counts across `area`. No bin that holds a value is too low to see.
void paintBars(QPainter& painter, const QRectF& area, std::span<const int64_t> counts, bool logarithmic,
               const QColor& colour);

} // namespace tg::ui
