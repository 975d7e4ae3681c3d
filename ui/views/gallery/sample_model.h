#pragma once

#include "core/datasets/audit.h"
#include "ui/support/jobs.h"

#include <QAbstractListModel>
#include <QCache>
#include <QImage>

namespace tg::ui {

using DatasetPtr = std::shared_ptr<const Dataset>;

/// Samples of a dataset, in any order. Labels are at hand; thumbnails are read on request.
class SampleModel : public QAbstractListModel {
    Q_OBJECT

public:
    /// "17", or "test 17" if the dataset has several splits.
    static constexpr int PlaceRole = Qt::UserRole;
    static constexpr int largestThumbnail = 224;

    explicit SampleModel(JobRunner& jobs);

    void setSamples(DatasetPtr dataset, std::vector<SampleRef> samples);
    const DatasetPtr& dataset() const { return m_dataset; }
    const std::vector<SampleRef>& samples() const { return m_samples; }

    /// Reads the thumbnails of these rows, in place of any that were asked for before.
    void want(int first, int end);
    bool isReading() const { return m_reading.isRunning(); }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    /// In place of dataChanged, for which a view would go over every row in between.
    void thumbnailsArrived();
    void failed(const tg::Error& error);

private:
    using Key = std::pair<size_t, int64_t>;
    void readMissing();

    DatasetPtr m_dataset;
    std::vector<SampleRef> m_samples;
    QCache<Key, QImage> m_thumbnails;
    int m_nextWanted = 0;
    int m_endWanted = 0;
    LatestJob m_reading;
};

} // namespace tg::ui
