#pragma once

#include "ui/widgets/plot/plot_widget.h"

namespace tg::ui {

class ContextMenu;

/// Turns the mouse and the keyboard into zooming, panning, pointing and selecting. A subclass draws.
class Canvas : public PlotWidget {
    Q_OBJECT

public:
    enum class Kind {
        Cells,
        Lines, ///< Several, so a column is no selection of cells.
        /// One plane of a volume: it has true proportions, and a drag moves the chosen cell.
        Section,
        /// Its cells only stand for places, so they cannot be selected, and a key moves by many.
        Continuous,
    };

    explicit Canvas(bool hasSquareCells);
    void setKind(Kind kind) { m_kind = kind; }

    /// Keeps the zoom and the selection if the rows and columns are the ones that it had.
    void setPlane(const PlaneSpec& spec);
    /// Names the axes, and turns the plane the right way up. Cells keep their positions, whichever way that
    /// is.
    void setRulers(const Ruler& rows, const Ruler& columns);
    const PlaneSpec& spec() const { return m_spec; }
    const Viewport& viewport() const { return m_viewport; }
    const std::optional<CellRect>& selection() const { return m_selection; }
    /// Selects nothing unless `cells` lie in the plane.
    void setSelection(const CellRect& cells);
    /// Under the mouse or the keyboard's cursor. Empty if there is none.
    const CellRect& pointedCell() const { return m_pointed; }

    /// The last that was clicked, or that the keyboard's cursor was on. At first, the middle one.
    const CellRect& chosenCell() const { return m_chosen; }
    void choose(const CellRect& cell);
    /// Draws lines along the chosen cell's row and column.
    void setShowsCross(bool shows);

    /// Makes a plain drag select, as it does with Shift.
    void setSelecting(bool selecting);
    void fit();
    void setZoom(const Zoom& zoom);
    /// Until the plane changes, or Escape is pressed.
    void mark(const CellRect& cell);
    /// Leaves only the axes.
    virtual void forgetPicture() = 0;

    /// Where a point of the plane is drawn, in this widget's pixels.
    QPointF pixelOf(QPointF point) const;
    QRectF pixelsOf(const CellRect& cells) const;
    /// How many values fit in `room` on this screen, with a pixel to spare.
    Resolution resolutionOf(QSizeF room) const;

Q_SIGNALS:
    void viewportChanged();
    void pointedCellChanged();
    void chosenCellChanged();
    void selectionChanged();

protected:
    /// Lays out for the viewport, sets its room, and draws.
    virtual void redraw(Viewport& viewport) = 0;
    void redrawNow() override { redraw(m_viewport); }
    void drawMarks(QPainter& painter) const override;
    /// The cell that a pointer there stands for.
    virtual CellRect cellMeantAt(QPointF pixel) const { return cellNear(pixel); }
    void point(const CellRect& cell);

    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Drag { None, Pan, Select, Choose };

    QPointF pointAt(QPointF pixel) const;
    CellRect cellNear(QPointF pixel) const;
    /// It selects the cell that the menu is about, unless that is selected.
    void fillMenu(ContextMenu& menu);
    void zoomInOn(const CellRect& cell);
    void viewportMoved();
    void select(std::optional<CellRect> cells);
    void moveCursor(int64_t rows, int64_t columns, bool extendsSelection);

    bool m_hasSquareCells;
    Kind m_kind = Kind::Cells;
    PlaneSpec m_spec;
    Viewport m_viewport;
    std::optional<CellRect> m_selection;
    CellRect m_pointed;
    CellRect m_anchor;
    CellRect m_marked;
    CellRect m_chosen;
    bool m_showsCross = false;
    bool m_pointsByKeyboard = false;
    bool m_selecting = false;
    Drag m_drag = Drag::None;
    QPointF m_pressedPixel;
    QPointF m_lastPixel;
};

} // namespace tg::ui
