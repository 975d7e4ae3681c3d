#pragma once

#include "core/samples/audit.h"
#include "core/samples/sample_picture.h"
#include "ui/support/jobs.h"

#include <QCache>
#include <QImage>

namespace tg::ui {

struct PictureThumbnail {
    /// Null if the picture is missing or broken.
    QImage image;
    QString path;
    /// Upright.
    PictureSize size;
    std::optional<Error> problem;
    bool isMissing = false;
    /// The room that it was made for.
    int side = 0;
    int generation = 0;
};

/// Decodes the thumbnails of encoded pictures, several at once, and keeps those that were last seen.
class PictureThumbnails : public QObject {
    Q_OBJECT

public:
    struct Wish {
        SampleRef sample;
        ArrayPtr pictures;
        bool isInSight = false;
    };

    explicit PictureThumbnails(JobRunner& jobs) : m_jobs(jobs) {}
    ~PictureThumbnails() override { clear(); }

    /// Forgets all, as the samples are now others.
    void clear();
    /// Has each read again when it is next wanted, and shows the old one until then.
    void renew();
    /// The most urgent first, in place of all earlier wishes. `side` is in pixels of the screen.
    void want(std::vector<Wish> wishes, int side);
    /// Null until it has been read. It may be of another size than was last wanted.
    const PictureThumbnail* find(const SampleRef& sample) const {
        return m_cache.object({sample.split, sample.index});
    }
    /// Whether any that is in sight has yet to arrive, and is on its way.
    bool isBusy() const;

    /// From now on it reads files of at most so many bytes together, going by the largest so far.
    void setAllowance(std::optional<int64_t> bytes) { m_allowance = bytes; }
    /// About what those in sight that wait for a new allowance would take.
    int64_t withheldBytes() const;

Q_SIGNALS:
    void arrived();
    void failed(const tg::Error& error);

private:
    struct Batch {
        std::vector<SampleRef> samples;
        int side = 0;
        std::shared_ptr<Job> job;
    };
    struct Decoded {
        std::vector<PictureThumbnail> thumbnails;
        int64_t largestCost = 0;
        int64_t largestFile = 0;
        int64_t bytes = 0;
    };

    static Decoded decode(const Array& pictures, const std::vector<int64_t>& indices, int side, Job& job);
    bool has(const SampleRef& sample) const;
    bool isUnderWay(const SampleRef& sample) const;
    /// How many more pictures may be begun.
    int64_t affordable() const;
    void startBatches();
    void finish(const Batch& batch, const Result<Decoded>& decoded);

    JobRunner& m_jobs;
    QCache<std::pair<size_t, int64_t>, PictureThumbnail> m_cache;
    /// Those that have not arrived.
    std::vector<Wish> m_wishes;
    int m_side = 0;
    int m_generation = 0;
    /// Cancelled ones too, until they end: they still take a core and memory.
    std::list<Batch> m_running;
    /// Of one picture, in bytes. Small ones are read many at a time, and large ones singly.
    std::optional<int64_t> m_largestCost;
    int64_t m_largestFile = 0;
    std::optional<int64_t> m_allowance;
};

} // namespace tg::ui
