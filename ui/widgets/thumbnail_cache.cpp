#include "ui/widgets/thumbnail_cache.h"

#include "core/engine/pictures.h"
#include "core/render/thumbnail.h"
#include "ui/support/text.h"
#include "ui/widgets/qimage.h"

namespace tg::ui {
namespace {

Thumbnail decodeThumbnail(const PictureRef& picture, QSize room, Job& job) {
    const Bytes file = pictureFileAt(*picture.pictures, picture.index, job);
    const QImage image = toQImage(thumbnailOf(file, {room.height(), room.width()}, job));
    const PictureSize size = readPictureHeader(file).uprightSize();
    return {image, QString("%1, %2 × %3")
                       .arg(shownText(pictureFormatOf(file.text())).toUpper())
                       .arg(size.width)
                       .arg(size.height)};
}

Thumbnail grownToRoom(Thumbnail thumbnail, QSize room, qreal pixelRatio) {
    QImage& image = thumbnail.image;
    const int factor =
        std::min(room.width() / std::max(1, image.width()), room.height() / std::max(1, image.height()));
    if (factor > 1)
        image = image.scaled(image.size() * factor);
    image.setDevicePixelRatio(pixelRatio);
    return thumbnail;
}

} // namespace

ThumbnailCache::ThumbnailCache(JobRunner& jobs, QSize room, std::function<void()> arrived)
    : m_room(room), m_arrived(std::move(arrived)), m_cache(64 * MiB) {
    // Each holds a whole file, and what it decodes to.
    constexpr int atOnce = 4;
    for (int worker = 0; worker < atOnce; ++worker)
        m_workers.emplace_back(jobs);
}

void ThumbnailCache::want(const std::vector<PictureRef>& pictures, qreal pixelRatio) {
    if (std::exchange(m_pixelRatio, pixelRatio) != pixelRatio)
        clear();
    m_waiting.assign(pictures.begin(), pictures.end());
    for (Worker& worker : m_workers) {
        if (std::erase(m_waiting, worker.picture) == 0)
            worker.job.cancel();
    }
    for (Worker& worker : m_workers) {
        if (!worker.job.isRunning())
            startNext(worker);
    }
}

const Thumbnail* ThumbnailCache::find(const PictureRef& picture) const {
    const Entry* entry = m_cache.object({picture.pictures.get(), picture.index});
    return entry ? &entry->thumbnail : nullptr;
}

void ThumbnailCache::clear() {
    want({}, m_pixelRatio);
    m_cache.clear();
}

void ThumbnailCache::setPainter(Painter painter) {
    if (std::exchange(m_painter, std::move(painter)))
        clear();
}

void ThumbnailCache::startNext(Worker& worker) {
    worker.picture = {};
    while (!m_waiting.empty() &&
           (find(m_waiting.front()) || (!m_painter && !m_waiting.front().pictures->pictures())))
        m_waiting.pop_front();
    if (m_waiting.empty())
        return;
    worker.picture = m_waiting.front();
    m_waiting.pop_front();
    const auto decode = [picture = worker.picture, room = m_room * m_pixelRatio, ratio = m_pixelRatio,
                         paint = m_painter](Job& job) {
        return grownToRoom(picture.pictures->pictures() ? decodeThumbnail(picture, room, job)
                                                        : paint(picture.index, room, job),
                           room, ratio);
    };
    worker.job.start({}, decode, [this, &worker](const Result<Thumbnail>& result) {
        const auto& [pictures, index] = worker.picture;
        const Thumbnail thumbnail = result ? *result : Thumbnail{QImage(), sentenceOf(result.error())};
        m_cache.insert({pictures.get(), index}, new Entry{pictures, thumbnail},
                       thumbnail.image.sizeInBytes() + KiB);
        startNext(worker);
        m_arrived();
    });
}

} // namespace tg::ui
