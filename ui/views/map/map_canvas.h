#pragma once

#include "core/render/points/point_picture.h"
#include "ui/state/display_settings.h"
#include "ui/views/map/point_details.h"

#include <QWidget>

namespace tg::ui {

/// Draws a cloud of points, and turns the mouse and the keys into zooms and picks. Workers render each frame.
/// Until that comes, the last one is moved and scaled.
class MapCanvas : public QWidget {
    Q_OBJECT

public:
    /// What a pick does to the selection.
    enum class Pick { Replace, Add, Toggle };

    MapCanvas(JobRunner& jobs, PointDetails& details);

    /// Nothing is drawn until all three are given, for the same number of points. Null takes one away.
    void setCloud(std::shared_ptr<const PointCloud> cloud);
    void setColours(std::shared_ptr<const std::vector<Rgb>> colours);
    void setMarks(std::shared_ptr<const PointMarks> marks, int64_t selected);
    void setCurrent(std::optional<int32_t> point);
    /// Whether a plain drag draws a lasso.
    void setLassoing(bool isLassoing);

    /// Its row and column tell how far the middle of the canvas lies below and right of that of the cloud, as
    /// shares of the cloud's longer side. So it means the same at any size.
    const Zoom& zoom() const { return m_zoom; }
    void setZoom(const Zoom& zoom);
    void zoomBy(double factor) { zoomAround(QRectF(rect()).center(), factor); }
    void fit();

    /// Whether the frame at hand has all that was asked for.
    bool isExact() const { return m_frame && !m_isOutdated && !m_rendering.isRunning(); }
    /// Nothing if it is not on the map.
    std::optional<QPointF> pixelOf(int32_t point) const;

Q_SIGNALS:
    /// By the user.
    void zoomChanged();
    /// `points` are in rising order.
    void picked(const std::vector<int32_t>& points, tg::ui::MapCanvas::Pick how,
                std::optional<int32_t> current);
    void allPicked();
    void opened(int32_t point);
    void readout(const QString& text);
    void failed(const tg::Error& error);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent*) override { render(); }
    void changeEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent*) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    static constexpr double leastZoom = 0.5;
    static constexpr double mostZoom = 1e9;

    struct Frame {
        PointRequest request;
        PointPicture picture;
    };
    /// A thumbnail or a token, centred on its point.
    struct Tile {
        int32_t point = 0;
        QSize size;
    };
    struct Drag {
        enum class Kind { Pan, Lasso };
        Kind kind = Kind::Pan;
        Qt::MouseButton button = Qt::LeftButton;
        QPointF last;
        /// Until then it may be a click.
        bool hasMoved = false;
    };

    // In map_canvas.cpp: frames, and what is drawn over them.
    /// In the widget's pixels.
    PlaneView viewOf(const PointCloud& cloud) const;
    PlaneView view() const { return viewOf(*m_frame->request.cloud); }
    PointRequest nextRequest() const;
    void render();
    void forgetFrame();
    void placeTiles();
    QRect rectOf(const Tile& tile) const;
    void followPointer();
    void drawTiles(QPainter& painter) const;
    void drawCard(QPainter& painter) const;

    // In map_canvas_input.cpp.
    std::optional<int32_t> pointAt(const QPointF& pixel) const;
    bool isLassoUnderWay() const { return m_drag && m_drag->kind == Drag::Kind::Lasso; }
    void zoomAround(const QPointF& pixel, double factor);
    void panBy(const QPointF& pixels);
    void dropDrag();
    void closeLasso();
    void step(const QPointF& direction, bool extends);

    PointDetails& m_details;
    std::shared_ptr<const PointCloud> m_cloud;
    std::shared_ptr<const std::vector<Rgb>> m_colours;
    std::shared_ptr<const PointMarks> m_marks;
    int64_t m_selected = 0;
    std::optional<int32_t> m_current;
    Zoom m_zoom;

    std::shared_ptr<Frame> m_frame;
    /// Something has changed since the newest frame was begun.
    bool m_isOutdated = false;
    std::vector<Tile> m_tiles;
    std::optional<QPointF> m_pointer;
    std::optional<int32_t> m_hovered;
    QString m_readout;

    bool m_isLassoing = false;
    std::optional<Drag> m_drag;
    /// It stays after the drag, until the marks have its points.
    std::vector<PlanePoint> m_lasso;
    bool m_lassoAdds = false;
    LatestJob m_rendering;
    LatestJob m_picking;
};

} // namespace tg::ui
