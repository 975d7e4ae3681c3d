#pragma once

#include "ui/widgets/plot/plot.h"

class QLabel;

namespace tg::ui {

/// A widget that a Plot fills, and that can be printed in a figure.
class PlotWidget : public QWidget {
public:
    PlotWidget();

    /// Inside the axes, in this widget's pixels.
    QRectF area() const { return m_plot.area(); }
    /// Of the values, so that a scale of times shows dates.
    void setDType(DType dtype) { m_plot.setDType(dtype); }

    /// Beside the colour scale, or a line's y axis.
    void setValueTitle(const QString& title);
    void setShowsScale(bool shows) { m_plot.setShowsScale(shows); }
    /// See `Plot::describe`.
    QString describeAxes() const { return m_plot.describe(); }
    QSize printedSize() const { return m_plot.bounds().size(); }
    /// Draws from the painter's origin, for white paper and without the marks.
    void print(QPainter& painter);

protected:
    /// Lays out, and has the plot drawn soon.
    virtual void redrawNow() = 0;
    /// Both paint inside the axes. Marks are the user's: a selection or a cursor.
    virtual void drawOver(QPainter& painter) const = 0;
    virtual void drawMarks(QPainter& painter) const = 0;

    Plot& plot() { return m_plot; }
    const Plot& plot() const { return m_plot; }
    bool event(QEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    Plot m_plot;
};

/// Keeps the edges of magnified pixels, also in a PDF, whose viewers blur a small picture.
void drawPixels(QPainter& painter, const QRectF& target, const QImage& image, const QRect& source);
/// Dark under light, so that it shows on any colour.
void drawOutline(QPainter& painter, const QRectF& rect, const QColor& colour);
inline constexpr double ringRadius = 7;
/// Around an outlier's cells, however small they are.
void drawRing(QPainter& painter, const QRectF& cells);
/// Only the pixels of `picture` that stand for NaN or Inf, to be drawn over rings. Null if `range` has none.
QImage nonFinitePixelsOf(const QImage& picture, const ValueRange& range);

/// Markup that says that some values lie beyond the scale. Empty if none do.
QString clipLegendOf(const ColourScale& scale, bool isBrief = false);
/// Markup that explains the colours of what the scale cannot place.
QString legendOf(const ColourScale& scale, const ValueRange& range, DType dtype);
/// Markup that says how many cells share a pixel. Empty if none do.
QString poolingLegendOf(const Plane& plane);
/// For such markup. What it says never changes the room of the plot above it.
QLabel* legendLabel();
/// In the place of a scale, which a picture in colour lacks.
QString channelLegendOf(const ColourScale& scale);

/// What a view offers to be saved. It is used at once, and not kept. A view made of other views
/// joins their panels, and gives each a caption.
struct Figure {
    struct Panel {
        PlotWidget* plot = nullptr;
        /// It takes account of every value, and is of what the view was last given.
        bool isFinal = false;
        QString caption;
        QString legend; ///< Markup, so never text from a file.
    };

    std::vector<Panel> panels; ///< Side by side.
    std::vector<Panel> profiles;
    QString key; ///< Markup for below the panels, which may take several lines.
};

} // namespace tg::ui
