#include "ui/widgets/samples/picture_thumbnails.h"

#include "ui/widgets/qimage.h"

#include <QPointer>

namespace tg::ui {

void PictureThumbnails::clear() {
    want({}, m_side);
    m_cache.clear();
    m_largestCost.reset();
    m_largestFile = 0;
}

void PictureThumbnails::renew() {
    want({}, m_side);
    ++m_generation;
}

void PictureThumbnails::want(std::vector<Wish> wishes, int side) {
    // On a large screen the cache must still hold what is wanted, and the page before.
    m_cache.setMaxCost(std::max<int64_t>(48 * MiB, 2 * std::ssize(wishes) * side * side * 4));
    m_side = side;
    m_wishes = std::move(wishes);
    std::erase_if(m_wishes, [this](const Wish& wish) { return has(wish.sample); });
    const auto isWanted = [this](const SampleRef& sample) {
        return std::ranges::find(m_wishes, sample, &Wish::sample) != m_wishes.end();
    };
    for (const Batch& batch : m_running) {
        if (batch.side != side || std::ranges::none_of(batch.samples, isWanted))
            batch.job->cancel();
    }
    startBatches();
}

bool PictureThumbnails::isBusy() const {
    return std::ranges::any_of(m_wishes, &Wish::isInSight) && withheldBytes() == 0;
}

int64_t PictureThumbnails::withheldBytes() const {
    return m_running.empty() && affordable() <= 0
               ? std::ranges::count_if(m_wishes, &Wish::isInSight) * m_largestFile
               : 0;
}

int64_t PictureThumbnails::affordable() const {
    if (!m_allowance)
        return INT64_MAX;
    int64_t count = m_largestFile > 0 ? *m_allowance / m_largestFile : 2;
    for (const Batch& batch : m_running)
        count -= std::ssize(batch.samples);
    return count;
}

bool PictureThumbnails::has(const SampleRef& sample) const {
    const PictureThumbnail* known = find(sample);
    return known && known->generation == m_generation &&
           (known->side == m_side || known->image.isNull() ||
            std::max(known->size.height, known->size.width) <= std::min(known->side, m_side));
}

bool PictureThumbnails::isUnderWay(const SampleRef& sample) const {
    return std::ranges::any_of(m_running, [&](const Batch& batch) {
        return !batch.job->isCancelled() && std::ranges::count(batch.samples, sample) > 0;
    });
}

PictureThumbnails::Decoded
PictureThumbnails::decode(const Array& pictures, const std::vector<int64_t>& indices, int side, Job& job) {
    Decoded decoded;
    for (const SampleFile& file : readSampleFiles(pictures, indices, job)) {
        PictureThumbnail thumbnail{
            .path = QString::fromStdString(printable(file.path)), .isMissing = file.isMissing, .side = side};
        if (file.bytes) {
            decoded.bytes += file.bytes->size();
            decoded.largestFile = std::max(decoded.largestFile, file.bytes->size());
        }
        const auto paint = [&] {
            const PictureHeader header = readPictureHeader(*file.bytes);
            thumbnail.size = header.uprightSize();
            thumbnail.image = toQImage(
                paintSampleFile(*file.bytes, header, pictures.pictures()->areMasks, {side, side}, job));
            decoded.largestCost = std::max(
                {decoded.largestCost, file.bytes->size(), header.size.height * header.size.width / 4});
        };
        // Even a lack of memory is this picture's own fault.
        if (const Result<Done> outcome = file.bytes ? capture(paint) : file.bytes.error();
            !outcome && !file.isMissing)
            thumbnail.problem = outcome.error();
        job.checkCancelled();
        decoded.thumbnails.push_back(std::move(thumbnail));
    }
    return decoded;
}

void PictureThumbnails::startBatches() {
    constexpr int64_t costOfBatch = 512 * KiB;
    constexpr int64_t mostInBatch = 48;
    const int64_t size = std::clamp<int64_t>(
        costOfBatch / std::max<int64_t>(1, m_largestCost.value_or(costOfBatch)), 1, mostInBatch);
    // One more than there are cores, since each waits for its files at first.
    const int mostRunning = m_jobs.runtime().decoders().threads() + 1;
    for (auto next = m_wishes.begin(); std::ssize(m_running) < mostRunning;) {
        next =
            std::find_if(next, m_wishes.end(), [this](const Wish& wish) { return !isUnderWay(wish.sample); });
        const int64_t most = std::min(size, affordable());
        if (next == m_wishes.end() || most <= 0)
            return;
        const Wish first = *next;
        Batch batch{.side = m_side};
        std::vector<int64_t> indices;
        for (; next != m_wishes.end() && std::ssize(indices) < most && next->pictures == first.pictures &&
               next->isInSight == first.isInSight && !isUnderWay(next->sample);
             ++next) {
            batch.samples.push_back(next->sample);
            indices.push_back(next->sample.index);
        }
        const auto entry = m_running.insert(m_running.end(), std::move(batch));
        entry->job = m_jobs.start(
            {first.isInSight ? Priority::OnScreen : Priority::Ahead},
            [pictures = first.pictures, indices, side = m_side](Job& job) {
                return decode(*pictures, indices, side, job);
            },
            [self = QPointer(this), entry](const Result<Decoded>& decoded) {
                if (!self)
                    return;
                const Batch ended = std::move(*entry);
                self->m_running.erase(entry);
                self->finish(ended, decoded);
            });
    }
}

void PictureThumbnails::finish(const Batch& batch, const Result<Decoded>& decoded) {
    if (batch.job->isCancelled())
        return startBatches();
    if (!decoded) {
        m_wishes.clear();
        Q_EMIT failed(decoded.error());
        return;
    }
    for (size_t i = 0; PictureThumbnail thumbnail : decoded->thumbnails) {
        thumbnail.generation = m_generation;
        const SampleRef& sample = batch.samples[i++];
        m_cache.insert({sample.split, sample.index}, new PictureThumbnail(thumbnail),
                       thumbnail.image.sizeInBytes() + 512);
    }
    std::erase_if(m_wishes,
                  [&](const Wish& wish) { return std::ranges::count(batch.samples, wish.sample) > 0; });
    m_largestFile = std::max(m_largestFile, decoded->largestFile);
    if (m_allowance)
        *m_allowance -= decoded->bytes;
    if (decoded->largestCost > 0)
        m_largestCost = std::max(m_largestCost.value_or(0), decoded->largestCost);
    startBatches();
    Q_EMIT arrived();
}

} // namespace tg::ui
