#pragma once

#include "ui/views/gallery/sample_model.h"

#include <QListView>
#include <QTimer>

namespace tg::ui {

/// Thumbnails with their labels. It asks only for those in sight, and a page more.
class SampleGrid : public QListView {
public:
    static constexpr int usualSize = 56;

    explicit SampleGrid(JobRunner& jobs);

    SampleModel& samples() { return m_model; }
    void setThumbnailSize(int size);
    /// In the order of the grid.
    std::vector<SampleRef> selectedSamples() const;
    int64_t selectedCount() const;
    /// Both pass over samples that are not in the grid.
    void selectSamples(std::vector<SampleRef> samples);
    void setCurrentSample(const SampleRef& sample);
    /// How many samples lie above the top edge, counting a part of each that it cuts.
    double scrolled() const;
    void setScrolled(double samples);
    bool isBusy() const { return m_askSoon.isActive() || m_model.isReading(); }

protected:
    void updateGeometries() override;

private:
    int columns() const;
    void fitCells();
    void askForThumbnails();

    SampleModel m_model;
    QTimer m_askSoon;
};

/// Draws `image` as large as fits, in the middle of `room`, and gives where it went.
QRect drawFitted(QPainter& painter, const QRect& room, const QImage& image);

} // namespace tg::ui
