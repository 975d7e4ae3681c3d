#include "ui/widgets/samples/sample_model.h"

#include "core/samples/samples.h"
#include "ui/support/text.h"
#include "ui/widgets/qimage.h"

namespace tg::ui {
namespace {

std::vector<QImage> readThumbnails(const Split& split, const SampleList& samples, const SampleScale& scale,
                                   int side, Job& job) {
    const auto layout = split.uprightLayout();
    if (!layout)
        fail(ErrorKind::Unsupported, "the samples of {} are not pictures", split.images->place());
    const Block values = readSamples(*split.images, samples, job);
    std::vector<QImage> thumbnails;
    for (int64_t i = 0; i < std::ssize(samples); ++i)
        thumbnails.push_back(toQImage(paintSample(values, i, *layout, scale, {side, side})));
    return thumbnails;
}

} // namespace

SampleModel::SampleModel(JobRunner& jobs)
    : m_scales(jobs), m_thumbnails(48 * MiB), m_pictures(jobs), m_reading(jobs) {
    connect(&m_pictures, &PictureThumbnails::arrived, this, &SampleModel::thumbnailsArrived);
    connect(&m_pictures, &PictureThumbnails::failed, this, &SampleModel::failed);
    connect(&m_scales, &SampleScales::changed, this, &SampleModel::renew);
    connect(&m_scales, &SampleScales::failed, this, &SampleModel::failed);
}

void SampleModel::setSamples(DatasetPtr dataset, std::vector<SampleRef> samples) {
    beginResetModel();
    m_reading.cancel();
    if (!dataset || !m_dataset ||
        !std::ranges::equal(dataset->splits, m_dataset->splits, {}, &Split::images, &Split::images)) {
        m_thumbnails.clear();
        m_pictures.clear();
    }
    m_dataset = std::move(dataset);
    m_samples = std::move(samples);
    m_nextWanted = m_endWanted = 0;
    endResetModel();
    followScales();
}

void SampleModel::setCaptions(TileCaptions captions) {
    m_captions = std::move(captions);
    Q_EMIT captionsChanged();
}

void SampleModel::followScales() {
    std::vector<ArrayPtr> arrays;
    for (size_t split = 0; m_dataset && split < m_dataset->splits.size(); ++split) {
        if (split == 0 || std::ranges::find(m_samples, split, &SampleRef::split) != m_samples.end())
            arrays.push_back(m_dataset->splits[split].images);
    }
    std::erase_if(arrays, [](const ArrayPtr& images) { return images->pictures(); });
    m_scales.follow(arrays);
}

bool SampleModel::grow(DatasetPtr dataset, std::vector<SampleRef> samples) {
    // The whole list may turn out to be laid out otherwise than its start suggested.
    if (dataset->splits[0].images->omission != m_dataset->splits[0].images->omission)
        m_pictures.renew();
    m_dataset = std::move(dataset);
    if (std::ranges::mismatch(m_samples, samples).in1 != m_samples.end()) {
        setSamples(m_dataset, std::move(samples));
        return false;
    }
    if (samples.size() > m_samples.size()) {
        beginInsertRows({}, rowCount(), static_cast<int>(samples.size()) - 1);
        m_samples = std::move(samples);
        endInsertRows();
    }
    followScales();
    Q_EMIT captionsChanged();
    return true;
}

bool SampleModel::hasOnlyPictures() const {
    return m_dataset && std::ranges::all_of(m_dataset->splits,
                                            [](const Split& split) { return split.images->pictures(); });
}

bool SampleModel::hasCaptions() const {
    const auto hasPaths = [](const Split& split) {
        return split.images->pictures() && split.images->pictures()->paths;
    };
    return m_dataset && (!m_dataset->classes.empty() || std::ranges::any_of(m_dataset->splits, hasPaths));
}

void SampleModel::setThumbnailSide(int side) {
    const int before = std::exchange(m_side, side);
    const auto isAffected = [&](const ArrayPtr& images) {
        const ImageLayout layout = imageLayoutOf(*images).value_or(ImageLayout());
        return std::max(layout.height, layout.width) > std::min(before, side);
    };
    if (side != before && std::ranges::any_of(m_scales.arrays(), isAffected))
        renew();
}

void SampleModel::renew() {
    ++m_generation;
    Q_EMIT thumbnailsOutdated();
}

void SampleModel::setAllowance(std::optional<int64_t> bytes) {
    m_allowance = bytes;
    m_bytesLeft = bytes.value_or(INT64_MAX);
    m_pictures.setAllowance(bytes);
}

int64_t SampleModel::withheldBytes() const {
    int64_t bytes = m_pictures.withheldBytes();
    for (int row = m_nextWanted; m_allowance && !isReading() && row < std::min(m_endInSight, m_endWanted);
         ++row)
        bytes += lacksValues(row) && bytesOf(row) > m_bytesLeft ? bytesOf(row) : 0;
    return bytes;
}

bool SampleModel::lacksValues(int row) const {
    const SampleRef& sample = m_samples[row];
    const Thumbnail* known = m_thumbnails.object({sample.split, sample.index});
    return !(known && known->generation == m_generation) &&
           !m_dataset->splits[sample.split].images->pictures();
}

int64_t SampleModel::bytesOf(int row) const {
    const Array& images = *m_dataset->splits[m_samples[row].split].images;
    return sampleValues(images) * dtypeSize(images.dtype);
}

void SampleModel::want(int first, int endInSight, int end) {
    if (std::exchange(m_firstWanted, first) != first)
        setAllowance(m_allowance);
    m_endInSight = endInSight;
    m_nextWanted = std::max(first, 0);
    m_endWanted = std::min(end, rowCount());
    std::vector<PictureThumbnails::Wish> wishes;
    for (int row = m_nextWanted; row < m_endWanted; ++row) {
        if (const ArrayPtr& images = m_dataset->splits[m_samples[row].split].images; images->pictures())
            wishes.push_back({m_samples[row], images, row < endInSight});
    }
    m_pictures.want(std::move(wishes), m_side);
    // A read under way is left to finish: were each step of a scroll to cancel it, none would.
    if (!m_reading.isRunning() && !m_scales.isBusy())
        readMissing();
}

void SampleModel::readMissing() {
    size_t split = 0;
    SampleList missing;
    for (int64_t values = 0; m_nextWanted < m_endWanted && values < MiB; ++m_nextWanted) {
        const SampleRef& sample = m_samples[m_nextWanted];
        if (!lacksValues(m_nextWanted))
            continue;
        // One that has only to be painted again comes from the cache.
        const int64_t bytes =
            m_allowance && !m_thumbnails.contains({sample.split, sample.index}) ? bytesOf(m_nextWanted) : 0;
        if ((!missing.empty() && sample.split != split) || bytes > m_bytesLeft)
            break;
        m_bytesLeft -= bytes;
        split = sample.split;
        missing.push_back(sample.index);
        values += sampleValues(*m_dataset->splits[split].images);
    }
    const auto scale = missing.empty() ? std::nullopt : m_scales.of(m_dataset->splits[split].images);
    if (!scale)
        return;
    m_reading.start(
        {Priority::OnScreen, tr("Reading samples")},
        [dataset = m_dataset, split, missing, scale, side = m_side](Job& job) {
            return readThumbnails(dataset->splits[split], missing, *scale, side, job);
        },
        [this, split, missing, generation = m_generation](const Result<std::vector<QImage>>& thumbnails) {
            if (!thumbnails) {
                Q_EMIT failed(thumbnails.error());
                return;
            }
            for (size_t i = 0; const QImage& thumbnail : *thumbnails)
                m_thumbnails.insert({split, missing[i++]}, new Thumbnail{thumbnail, generation},
                                    thumbnail.sizeInBytes() + 256);
            readMissing();
            Q_EMIT thumbnailsArrived();
        });
}

int SampleModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_samples.size());
}

QStringList SampleModel::summaryOf(const QModelIndex& index) const {
    const TileText text = textOf(index.row());
    QStringList lines{data(index, Qt::AccessibleTextRole).toString(), text.lines.join(u' '), text.note,
                      text.tags.isEmpty() ? QString() : tr("Tags: %1").arg(text.tags),
                      text.isExcluded ? tr("Excluded") : QString()};
    lines.removeAll(QString());
    return lines;
}

QVariant SampleModel::pictureData(const QModelIndex& index, int role) const {
    const PictureThumbnail unread;
    const PictureThumbnail* known = m_pictures.find(m_samples[index.row()]);
    const auto& [image, path, size, problem, isMissing, side, generation] = known ? *known : unread;
    switch (role) {
    case Qt::DisplayRole:
        return path.section(u'/', -1);
    case Qt::DecorationRole:
        return image.isNull() ? QVariant() : image;
    case FaultRole:
        return isMissing ? tr("missing") : problem ? tr("broken") : QString();
    case IsBrokenRole:
        return problem.has_value();
    case Qt::ToolTipRole:
    case Qt::AccessibleDescriptionRole: {
        QStringList lines = summaryOf(index) << path;
        if (isMissing || problem)
            lines << (problem ? sentenceOf(*problem) : tr("The picture is missing."));
        else if (known)
            lines << tr("%1 × %2").arg(size.width).arg(size.height);
        lines.removeAll(QString());
        return role == Qt::ToolTipRole ? plainToolTip(lines.join(u'\n')) : lines.mid(1).join(u'\n');
    }
    default:
        return {};
    }
}

QVariant SampleModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const SampleRef& sample = m_samples[index.row()];
    const Split& split = m_dataset->splits[sample.split];
    const SampleClass* label = split.labels ? &m_dataset->classes[split.classOf[sample.index]] : nullptr;
    if (const QStringList lines = role == Qt::DisplayRole ? textOf(index.row()).lines : QStringList();
        !lines.isEmpty())
        return lines.join(u' ');
    if (split.images->pictures() && role != PlaceRole && role != Qt::AccessibleTextRole &&
        !(role == Qt::DisplayRole && label))
        return pictureData(index, role);
    switch (role) {
    case Qt::DisplayRole:
        return label ? shownText(label->name) : QString();
    case PlaceRole:
        return (m_dataset->splits.size() > 1 ? shownText(split.split) + u' ' : QString()) +
               QString::number(sample.index);
    case Qt::AccessibleTextRole:
        return tr("Sample %1").arg(data(index, PlaceRole).toString()) +
               (label ? ", class " + shownText(label->caption()) : QString());
    case Qt::ToolTipRole:
        return plainToolTip(summaryOf(index).join(u'\n'));
    case Qt::DecorationRole:
        if (const Thumbnail* thumbnail = m_thumbnails.object({sample.split, sample.index}))
            return thumbnail->image;
        return {};
    default:
        return {};
    }
}

} // namespace tg::ui
