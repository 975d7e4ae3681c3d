#pragma once

#include "ui/widgets/samples/sample_model.h"

#include <QListView>
#include <QTimer>

namespace tg::ui {

/// Thumbnails with their labels. It asks only for those in sight, and a page more.
class SampleGrid : public QListView {
    Q_OBJECT

public:
    static constexpr int usualSize = 56;

    /// The size that suits pictures whose longer side has so many pixels.
    static int sizeFor(int64_t side);

    explicit SampleGrid(JobRunner& jobs);

    SampleModel& samples() { return m_model; }
    void setThumbnailSize(int size);
    /// In the order of the grid.
    std::vector<SampleRef> selectedSamples() const;
    /// `samples` are in rising order. It selects none, and gives false, if they lie in too many pieces.
    bool selectSamples(const std::vector<SampleRef>& samples);
    void setCurrentSample(const SampleRef& sample);
    /// How many samples lie above the top edge, counting a part of each that it cuts.
    double scrolled() const;
    void setScrolled(double samples);
    /// Selects nothing, and scrolls no further than it must.
    void reveal(const SampleRef& sample);
    bool isBusy() const { return m_askSoon.isActive() || m_model.isReading(); }

Q_SIGNALS:
    /// The current sample, by a double click or Enter. With some styles, `activated` follows a single click.
    void opened();
    /// Those that are in sight, or soon may be.
    void rowsWanted(int first, int end);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void updateGeometries() override;

private:
    int columns() const;
    void fitCells();
    void askForThumbnails();

    SampleModel m_model;
    QTimer m_askSoon;
};

/// As large as fits, in the middle of `room`.
QRect fittedIn(const QRect& room, const QSize& size);
/// What shows through a transparent picture.
void drawCheckerboard(QPainter& painter, const QRect& area);
/// Draws `image` as large as fits, and gives where it went.
QRect drawFitted(QPainter& painter, const QRect& room, const QImage& image);

} // namespace tg::ui
