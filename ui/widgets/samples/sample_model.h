#pragma once

#include "core/samples/audit.h"
#include "ui/widgets/samples/picture_thumbnails.h"
#include "ui/widgets/samples/sample_scales.h"

#include <QAbstractListModel>
#include <QCache>
#include <QImage>

namespace tg::ui {

/// What a tile says of its sample, beyond its picture and its index.
struct TileText {
    /// If there are any, they stand in the place of the class. No tile has more than the model's
    /// `captionLines`.
    QStringList lines;
    /// The line that tells of a mistake, or -1.
    int alarmingLine = -1;
    /// It follows the index.
    QString note;
    QString tags;
    bool isExcluded = false;
    bool isSelected = false;
};

struct TileCaptions {
    int lines = 0;
    /// Some of the longest, which the tiles make room for.
    QStringList examples;
    /// May be null.
    std::function<TileText(const SampleRef&)> textOf;
};

/// Samples of a dataset, in any order. Labels are at hand; thumbnails are read on request.
class SampleModel : public QAbstractListModel {
    Q_OBJECT

public:
    /// "17", or "test 17" if the dataset has several splits.
    static constexpr int PlaceRole = Qt::UserRole;
    /// Why there is no thumbnail, in a word: "missing" or "broken".
    static constexpr int FaultRole = Qt::UserRole + 1;
    /// Whether that is a fault of the file.
    static constexpr int IsBrokenRole = Qt::UserRole + 2;
    static constexpr int largestThumbnail = 448;

    explicit SampleModel(JobRunner& jobs);

    /// The range that a user sets is that of the first split. Thumbnails are kept while the images are the
    /// same.
    void setSamples(DatasetPtr dataset, std::vector<SampleRef> samples);
    /// Takes the dataset with other labels, or with the pictures that have been listed since, and keeps its
    /// thumbnails. Gives whether the rows stay too, which they do if `samples` begins with them.
    bool grow(DatasetPtr dataset, std::vector<SampleRef> samples);
    void setCaptions(TileCaptions captions);
    const TileCaptions& captions() const { return m_captions; }
    TileText textOf(int row) const {
        return m_captions.textOf ? m_captions.textOf(m_samples[row]) : TileText();
    }
    const DatasetPtr& dataset() const { return m_dataset; }
    const std::vector<SampleRef>& samples() const { return m_samples; }
    /// Whether all its samples are encoded pictures, which have no range in common.
    bool hasOnlyPictures() const;
    /// Whether a sample has a class, or else the name of a file.
    bool hasCaptions() const;
    SampleScales& scales() { return m_scales; }
    const SampleScales& scales() const { return m_scales; }

    /// In pixels of the screen. Larger samples are pooled to it, as Qt's scaling would skip values.
    void setThumbnailSide(int side);
    bool shrinks(const ImageLayout& layout) const { return std::max(layout.height, layout.width) > m_side; }

    /// Reads the thumbnails of these rows, in place of any that were asked for before.
    void want(int first, int endInSight, int end);
    bool isReading() const { return m_reading.isRunning() || m_scales.isBusy() || m_pictures.isBusy(); }

    /// Limits what it reads of the samples from one first row on. Scrolling renews the allowance.
    void setAllowance(std::optional<int64_t> bytes);
    /// About what the thumbnails in sight that the allowance leaves out would take.
    int64_t withheldBytes() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    /// In place of dataChanged, for which a view would go over every row in between.
    void thumbnailsArrived();
    /// The thumbnails are out of date, and have to be wanted again.
    void thumbnailsOutdated();
    void captionsChanged();
    void failed(const tg::Error& error);

private:
    using Key = std::pair<size_t, int64_t>;
    /// One of an earlier generation is shown until the next has been read.
    struct Thumbnail {
        QImage image;
        int generation = 0;
    };
    void followScales();
    void renew();
    bool lacksValues(int row) const;
    int64_t bytesOf(int row) const;
    void readMissing();
    QStringList summaryOf(const QModelIndex& index) const;
    QVariant pictureData(const QModelIndex& index, int role) const;

    DatasetPtr m_dataset;
    std::vector<SampleRef> m_samples;
    TileCaptions m_captions;
    SampleScales m_scales;
    QCache<Key, Thumbnail> m_thumbnails;
    PictureThumbnails m_pictures;
    int m_generation = 0;
    int m_side = largestThumbnail;
    std::optional<int64_t> m_allowance;
    int64_t m_bytesLeft = INT64_MAX; ///< Of the allowance, for samples that are not encoded pictures.
    int m_firstWanted = 0;
    int m_endInSight = 0;
    int m_nextWanted = 0;
    int m_endWanted = 0;
    LatestJob m_reading;
};

} // namespace tg::ui
