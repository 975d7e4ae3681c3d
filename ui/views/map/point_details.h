#pragma once

#include "ui/state/samples/sample_content.h"
#include "ui/widgets/samples/sample_model.h"

#include <QTimer>

namespace tg::ui {

/// The pictures and words of the few points of a map that show theirs. They are read on request.
class PointDetails : public QObject {
    Q_OBJECT

public:
    /// The side of the picture beside the pointer, which is the largest.
    static constexpr int pictureSide = 112;

    explicit PointDetails(JobRunner& jobs);

    /// `colouredBy` is the name of a column whose value is worth telling, or empty.
    void follow(const SampleContentPtr& content, bool hasImages, const std::string& colouredBy);
    void setLimits(const std::optional<Limits>& limits) { m_model.scales().setLimits(limits); }
    void setPixelRatio(double ratio) { m_model.setThumbnailSide(qRound(pictureSide * ratio)); }

    bool hasImages() const { return m_hasImages; }
    bool hasTokens() const { return m_hasTokens; }
    /// The side of a small thumbnail. Twice that suits the pictures too.
    int tileSide() const;

    /// In place of all earlier wishes.
    void want(std::optional<int32_t> hovered, std::vector<int32_t> tiles);
    bool isBusy() const { return m_askSoon.isActive() || m_model.isReading() || m_reading.isRunning(); }

    /// These two are empty until they have been read.
    QImage pictureOf(int32_t sample) const;
    QString tokenOf(int32_t sample) const;
    QStringList linesOf(int32_t sample) const;

Q_SIGNALS:
    void arrived();
    void failed(const tg::Error& error);

private:
    /// By the place in `m_columns` and the sample.
    using Cell = std::pair<size_t, int32_t>;

    void askForPictures();
    void readCells();
    QString classLine(int32_t sample) const;

    SampleContentPtr m_content;
    bool m_hasImages = false;
    bool m_hasTokens = false;
    /// The text, if there is any, and the column that gives the colours.
    std::vector<SampleTable::Column> m_columns;
    std::optional<int32_t> m_hovered;
    std::vector<int32_t> m_tiles;

    SampleModel m_model;
    std::unordered_map<int32_t, int> m_rowOf;
    QTimer m_askSoon;
    QElapsedTimer m_sinceAsking;
    std::map<Cell, QString> m_cells;
    LatestJob m_reading;
};

} // namespace tg::ui
