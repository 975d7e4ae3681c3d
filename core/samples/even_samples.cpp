#include "core/samples/even_samples.h"

#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"
#include "core/io/pictures/resize.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <QRegularExpression>

#include <cmath>
#include <set>

namespace tg {
namespace {

Dataset loadSplit(const SamplePair& pair, const std::vector<SamplePair>& pairs, Job& job) {
    const auto hasStrings = [](const SamplePair& each) {
        return each.labels && each.labels->dtype == DType::String;
    };
    std::vector<SamplePair> needed{pair};
    std::ranges::copy_if(pairs, std::back_inserter(needed), [&](const SamplePair& other) {
        return hasStrings(pair) && hasStrings(other) && other.images->name != pair.images->name;
    });
    Dataset dataset = loadDataset(needed, job);
    dataset.splits.resize(1);
    return dataset;
}

/// What decoding each picture of a split has shown.
struct PictureSurvey {
    SampleList usable;
    std::vector<LeftOut> leftOut;
    bool hasColour = false;
    std::set<DType> dtypes;
    /// The first picture of each upright size, for at most the two earliest sizes.
    std::map<int64_t, PictureSize> sizes;
};

PictureSurvey surveyOf(const Array& pictures, Job& job) {
    struct Seen {
        PictureSize size;
        DType dtype = DType::UInt8;
        bool hasColour = false;
    };
    std::vector<Result<Seen>> all(pictures.shape[0], Seen());
    forEachPictureFile(
        pictures, allSamples(pictures.shape[0]), job, [&](int64_t i, const Result<Bytes>& file) {
            all[i] = !file ? file.error() : attempt([&] {
                // Only decoding finds a file that is cut short.
                const Block pixels = decodeUpright(*file, job, PictureSize{1, 1});
                return Seen{readPictureHeader(*file).uprightSize(), pixels.dtype, pixels.shape[2] > 1};
            });
        });
    PictureSurvey survey;
    for (int64_t i = 0; i < std::ssize(all); ++i) {
        if (!all[i]) {
            survey.leftOut.push_back(
                {pictures.name, all[i].error().within(picturePlace(*pictures.pictures(), i, job))});
            continue;
        }
        survey.usable.push_back(i);
        survey.hasColour |= all[i]->hasColour;
        survey.dtypes.insert(all[i]->dtype);
        if (survey.sizes.empty() ||
            (survey.sizes.size() == 1 && survey.sizes.begin()->second != all[i]->size))
            survey.sizes.emplace(i, all[i]->size);
    }
    if (survey.usable.empty() && !survey.leftOut.empty())
        throw survey.leftOut.front().placed();
    return survey;
}

PictureSize onlySize(const Array& pictures, const PictureSurvey& survey, Job& job) {
    const auto describe = [&](const std::pair<const int64_t, PictureSize>& one) {
        return fmt::format("{} is {} high and {} wide", picturePlace(*pictures.pictures(), one.first, job),
                           one.second.height, one.second.width);
    };
    if (survey.sizes.size() > 1)
        fail(ErrorKind::Usage, "{}, but {}, so they have to be resized", describe(*survey.sizes.begin()),
             describe(*survey.sizes.rbegin()));
    return survey.sizes.empty() ? PictureSize{1, 1} : survey.sizes.begin()->second;
}

/// Bytes among 16-bit pictures are widened so that white stays white.
DType commonType(const std::set<DType>& dtypes) {
    if (dtypes == std::set{DType::UInt8, DType::UInt16})
        return DType::UInt16;
    if (dtypes.size() > 1)
        fail(ErrorKind::Unsupported, "the pictures mix {} and {} values, which share no scale",
             dtypeName(*dtypes.begin()), dtypeName(*dtypes.rbegin()));
    return dtypes.empty() ? DType::UInt8 : *dtypes.begin();
}

/// Integers are rounded, as Pillow's are. Channels that `pixels` lacks repeat its first.
Block sampleOf(const Block& pixels, double factor, const ImageLayout& layout, DType dtype,
               const Shape& shape) {
    std::vector<double> values(pixels.count());
    toDoubles(pixels.dtype, pixels.data.data(), values);
    const int64_t channels = pixels.shape[2];
    Block sample = Block::allocate(dtype, shape);
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_arithmetic_v<T>) {
            const std::span<T> out = sample.writable<T>();
            const double highest = std::nextafter(static_cast<double>(std::numeric_limits<T>::max()) + 1, 0);
            for (int64_t at = 0; at < layout.height * layout.width; ++at) {
                const int64_t first = at * layout.columnStride;
                for (int64_t channel = 0; channel < layout.channels; ++channel) {
                    double value = values[at * channels + (channel < channels ? channel : 0)] * factor;
                    if constexpr (std::is_integral_v<T>)
                        value = std::clamp<double>(std::floor(value + 0.5), std::numeric_limits<T>::min(),
                                                   highest);
                    out[first + channel * layout.channelStride] = static_cast<T>(value);
                }
            }
        }
    });
    return sample;
}

/// An array with a chunk for each sample, which `make` gives for its index.
ArrayPtr samplesFrom(Array like, const std::function<Block(int64_t, const Shape&, Job&)>& make) {
    validateShape(like.shape, dtypeSize(like.dtype));
    if (checkedMultiply(sampleValues(like), dtypeSize(DType::Float32)) > limits::pictureBytes)
        fail(ErrorKind::OverLimit, "a sample of that size is over the limit of 2 GiB for one picture");
    const auto compute = [make](const Box& box, Job& job) { return make(box[0].start, shapeOf(box), job); };
    like.layout = computedLayout(sampleGrid(like.shape, 1), {{}, dtypeSize(like.dtype), compute});
    return std::make_shared<const Array>(std::move(like));
}

ArrayPtr evenPictures(const ArrayPtr& pictures, const PictureSurvey& survey, PictureSize size, bool hasColour,
                      DType dtype) {
    const int64_t channels = hasColour ? 3 : 1;
    Array even{.name = pictures->name,
               .dtype = dtype,
               .shape = {std::ssize(survey.usable), size.height, size.width, channels},
               .omission = pictures->omission};
    even.shape.resize(hasColour ? 4 : 3);
    const ImageLayout layout{size.height, size.width, channels, size.width * channels, channels, 1};
    return samplesFrom(even, [=, usable = survey.usable](int64_t sample, const Shape& shape, Job& job) {
        const Result<Block> pixels =
            attempt([&] { return decodeUpright(pictureFileAt(*pictures, usable[sample], job), job); });
        if (!pixels)
            throw pixels.error().within(picturePlace(*pictures->pictures(), usable[sample], job));
        const bool fits = pixels->shape[0] == size.height && pixels->shape[1] == size.width;
        return sampleOf(fits ? *pixels : resized(*pixels, size), pixels->dtype != dtype ? 257 : 1, layout,
                        dtype, shape);
    });
}

/// Its channels stay where they are, and flattened squares get their two axes.
ArrayPtr resizedSamples(const ArrayPtr& images, PictureSize size, Job& job) {
    const std::optional<ImageLayout> from = holdsImages(*images) ? imageLayoutOf(*images) : std::nullopt;
    if (!from)
        fail(ErrorKind::Usage, "the samples of {} are not pictures, so they cannot be resized",
             images->place());
    verifyAfterReading(*images, wholeBox(images->shape), job);
    const bool hasChannelsFirst =
        images->shape.size() == 4 && sampleShape(*images) != Shape{from->height, from->width, from->channels};
    Array even{.name = images->name,
               .shape = {images->shape[0], size.height, size.width},
               .omission = images->omission};
    if (images->shape.size() == 4)
        even.shape.insert(hasChannelsFirst ? even.shape.begin() + 1 : even.shape.end(), from->channels);
    const DTypeKind kind = dtypeKind(images->dtype);
    even.dtype = kind == DTypeKind::Signed || kind == DTypeKind::Unsigned ? images->dtype : DType::Float32;
    const int64_t step = hasChannelsFirst ? 1 : from->channels;
    const ImageLayout to{size.height,       size.width, from->channels,
                         size.width * step, step,       hasChannelsFirst ? size.height * size.width : 1};
    return samplesFrom(even, [=, dtype = even.dtype](int64_t sample, const Shape& shape, Job& reader) {
        const Block stored = readUnverified(*images, sampleBox(images->shape, sample, 1), reader);
        const int64_t item = dtypeSize(stored.dtype);
        Block pixels = Block::allocate(stored.dtype, {from->height, from->width, from->channels});
        copyStrided(stored.data.data(), pixels.data.writable().data(),
                    {{from->height, from->rowStride * item, from->width * from->channels * item},
                     {from->width, from->columnStride * item, from->channels * item},
                     {from->channels, from->channelStride * item, item}},
                    item);
        return sampleOf(resized(pixels, size), 1, to, dtype, shape);
    });
}

/// The labels in memory follow. `Split::labels` then only says that there are some.
void keepSamples(Split& split, const SampleList& kept) {
    if (!split.labels)
        return;
    std::vector<int32_t> classOf;
    std::ranges::fill(split.classCounts, 0);
    for (const int64_t sample : kept)
        ++split.classCounts[classOf.emplace_back(split.classOf[sample])];
    split.classOf = std::move(classOf);
}

void evenOutPictures(EvenSamples& even, std::optional<PictureSize> size, Job& job) {
    std::vector<PictureSurvey> surveys;
    std::set<DType> dtypes;
    for (const SamplePair& pair : even.pairs) {
        surveys.push_back(surveyOf(*pair.images, job));
        dtypes.insert(surveys.back().dtypes.begin(), surveys.back().dtypes.end());
    }
    const bool hasColour = std::ranges::any_of(surveys, &PictureSurvey::hasColour);
    const PictureSize wanted = size ? *size : onlySize(*even.pairs.front().images, surveys.front(), job);
    for (size_t i = 0; i < surveys.size(); ++i)
        even.pairs[i].images =
            evenPictures(even.pairs[i].images, surveys[i], wanted, hasColour, commonType(dtypes));
    keepSamples(even.dataset.splits.front(), surveys.front().usable);
    even.leftOut = std::move(surveys.front().leftOut);
}

} // namespace

PictureSize parsePictureSize(const std::string& text) {
    static const QRegularExpression form(
        QStringLiteral(R"(^\s*([1-9]\d{0,4})\s*(?:[x×,]\s*([1-9]\d{0,4})\s*)?$)"));
    const auto match = form.match(QString::fromStdString(text));
    if (!match.hasMatch())
        fail(ErrorKind::Usage,
             "a size is one side, as in 224, or a height and a width, as in 480x640, not {}", inQuotes(text));
    return {match.captured(1).toInt(), match.captured(match.hasCaptured(2) ? 2 : 1).toInt()};
}

const SamplePair& trainingPairFor(const SamplePair& own, const std::vector<SamplePair>& pairs) {
    static const QRegularExpression heldOut(u"test(ing)?|val(id(ation)?)?"_qs);
    const std::string wanted = QString::fromStdString(own.split).replace(heldOut, u"train"_qs).toStdString();
    if (const auto found = std::ranges::find(pairs, wanted, &SamplePair::split);
        found != pairs.end() && wanted != own.split)
        return *found;
    const auto isTraining = [](const SamplePair& pair) { return containsIgnoringCase(pair.split, "train"); };
    return std::ranges::count_if(pairs, isTraining) == 1 ? *std::ranges::find_if(pairs, isTraining) : own;
}

EvenSamples evenSamples(const SamplePair& pair, const std::vector<SamplePair>& pairs,
                        std::optional<PictureSize> size, Job& job) {
    EvenSamples even{loadSplit(pair, pairs, job), pairs};
    const bool arePictures = pair.images->pictures() != nullptr;
    if (!arePictures && !size)
        return even;
    even.pairs = {pair};
    if (const SamplePair& training = trainingPairFor(pair, pairs);
        training.split != pair.split && (training.images->pictures() != nullptr) == arePictures)
        even.pairs.push_back(training);
    if (arePictures) {
        evenOutPictures(even, size, job);
    } else {
        for (SamplePair& each : even.pairs)
            each.images = each.images->problem() ? each.images : resizedSamples(each.images, *size, job);
    }
    even.dataset.splits.front().images = even.pairs.front().images;
    return even;
}

} // namespace tg
