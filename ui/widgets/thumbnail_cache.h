#pragma once

#include "core/array/array.h"
#include "ui/support/jobs.h"

#include <QCache>
#include <QImage>

#include <deque>

namespace tg::ui {

/// One item of an array of pictures, or one sample of an array of images.
struct PictureRef {
    ArrayPtr pictures;
    int64_t index = 0;
    bool operator==(const PictureRef&) const = default;
};

struct Thumbnail {
    QImage image;        ///< Null if the picture is broken.
    QString description; ///< Its format and size, or else what is wrong with it.
};

/// Decodes the pictures that are in sight on workers, and keeps the latest 64 MiB of them.
class ThumbnailCache {
public:
    /// Makes one that fits in the room, on a worker.
    using Painter = std::function<Thumbnail(int64_t index, QSize room, Job&)>;

    /// Each is fitted to `room`. Small ones grow by a whole factor, so that their pixels stay sharp.
    ThumbnailCache(JobRunner& jobs, QSize room, std::function<void()> arrived);

    /// Stops work on all others.
    void want(const std::vector<PictureRef>& pictures, qreal pixelRatio);
    /// Null until it has been decoded.
    const Thumbnail* find(const PictureRef& picture) const;
    void clear();
    /// For images that are not encoded, which are passed over while it is null. It forgets those made so far.
    void setPainter(Painter painter);

private:
    struct Entry {
        ArrayPtr pictures; ///< While this lives, no other array has the address in the key.
        Thumbnail thumbnail;
    };
    struct Worker {
        explicit Worker(JobRunner& jobs) : job(jobs) {}
        LatestJob job;
        PictureRef picture;
    };

    void startNext(Worker& worker);

    QSize m_room;
    qreal m_pixelRatio = 1;
    std::function<void()> m_arrived;
    Painter m_painter;
    QCache<std::pair<const Array*, qint64>, Entry> m_cache;
    std::deque<PictureRef> m_waiting;
    std::deque<Worker> m_workers;
};

} // namespace tg::ui
