#pragma once

#include "ui/views/confusion/confusion_layout.h"

#include <QAbstractScrollArea>
#include <QImage>

namespace tg::ui {

/// A confusion matrix that scrolls and zooms, and whose cells and headings can be opened.
class ConfusionGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    ConfusionGrid();

    /// May be null. It keeps its place.
    void setFigures(const ConfusionFiguresPtr& figures);
    /// Back to the first cell, at the usual size.
    void startOver();
    void setChosen(std::vector<ConfusionSpot> chosen);
    void setColoursByShare(bool isByShare);
    /// Makes it the current one, and scrolls to it.
    void goTo(const ConfusionSpot& spot);

    /// Around a point, or else around the current cell.
    void zoomBy(double factor, const std::optional<QPoint>& around = {});
    /// Between the whole matrix and cells that can be read.
    void setFitted(bool isFitted);
    bool isFitted() const { return m_zoom == 0; }

    const ConfusionFiguresPtr& figures() const { return m_figures; }
    const ConfusionSpot& current() const { return m_current; }
    std::optional<ConfusionSpot> spotAt(const QPoint& point) const;
    const ConfusionLayout& places() const { return m_layout; }
    const std::vector<ConfusionSpot>& chosen() const { return m_chosen; }

Q_SIGNALS:
    void opened(const tg::ui::ConfusionSpot& spot);
    /// What the pointer or the keyboard is at.
    void pointedAt(const QString& description);
    void laidOut();

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void scrollContentsBy(int, int) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOut();
    void hover(const std::optional<ConfusionSpot>& spot);

    ConfusionFiguresPtr m_figures;
    ConfusionLayout m_layout;
    /// Null when it is out of date.
    QImage m_colours;
    double m_zoom = 1;
    bool m_isByShare = false;
    std::vector<ConfusionSpot> m_chosen;
    ConfusionSpot m_current{0, 0};
    /// Not until the user has gone somewhere.
    bool m_showsCurrent = false;
    std::optional<ConfusionSpot> m_hovered;
    std::optional<ConfusionSpot> m_pressed;
};

} // namespace tg::ui
