#include "core/samples/sample_export.h"

#include "core/array/convert.h"
#include "core/engine/pictures.h"
#include "core/export/export.h"
#include "core/export/picture_files.h"
#include "core/formats/idx/idx.h"
#include "core/formats/png/png.h"
#include "core/io/output/output_folder.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QRegularExpression>

namespace tg {
namespace {

ExportItem whole(std::string name, const ArrayPtr& array) {
    return {std::move(name), array, Slice::all(array->shape)};
}

Block integerBlock(const std::vector<int64_t>& values) {
    Block block = Block::allocate(DType::Int64, {std::ssize(values)});
    std::ranges::copy(values, block.writable<int64_t>().begin());
    return block;
}

ArrayPtr storedLabels(const Dataset& dataset, const SampleList& samples, Job& job) {
    const Split& split = dataset.splits.front();
    if (split.labels->dtype != DType::String)
        return gatheredSamples(split.labels, samples, job.runtime());
    std::vector<std::string_view> strings;
    for (const int64_t sample : samples) {
        const SampleClass& own = dataset.classes[split.classOf[sample]];
        if (own.isMissing)
            fail(ErrorKind::Unsupported, "sample {} has no label, which an array of strings cannot mark",
                 sample);
        strings.emplace_back(own.label);
    }
    return arrayOf("labels", Block::ofStrings({std::ssize(strings)}, strings));
}

/// IDX has neither strings nor 64-bit integers, and its readers expect a number for each sample.
ArrayPtr idxLabels(const Dataset& dataset, const SampleList& samples) {
    std::vector<int64_t> targets;
    for (const int64_t sample : samples) {
        const SampleClass& own = dataset.classes[dataset.splits.front().classOf[sample]];
        if (own.isMissing)
            fail(ErrorKind::Unsupported, "sample {} has no label, which IDX cannot mark", sample);
        targets.push_back(own.target);
    }
    const auto [low, high] = std::ranges::minmax(targets);
    if (low < INT32_MIN || high > INT32_MAX)
        fail(ErrorKind::Unsupported, "IDX cannot hold labels from {} to {}; export to .npz instead", low,
             high);
    return arrayOf("labels", widened(integerBlock(targets),
                                     low >= 0 && high <= UINT8_MAX ? DType::UInt8 : DType::Int32));
}

void writeIdxPair(const std::vector<ExportItem>& items, const std::string& prefix, Job& job) {
    job.expect(elementCount(items.front().array->shape));
    // Neither file takes its name before both are whole.
    std::vector<std::unique_ptr<OutputFile>> files;
    for (const ExportItem& item : items) {
        const Array& array = *item.array;
        files.push_back(
            std::make_unique<OutputFile>(fmt::format("{}-{}-idx{}-{}", prefix, item.name, array.shape.size(),
                                                     array.dtype == DType::UInt8                  ? "ubyte"
                                                     : dtypeKind(array.dtype) == DTypeKind::Float ? "float"
                                                                                                  : "int")));
        idxWriter.write({.items = {item}}, *files.back(), job);
        files.back()->sync();
    }
    job.checkCancelled();
    for (const auto& file : files)
        file->commit();
}

/// The number keeps classes apart whose names differ only in what a file name cannot hold.
std::string folderName(const SampleClass& each) {
    static const QRegularExpression unsafe(QStringLiteral(R"([^\p{L}\p{N}-]+)"));
    if (each.isMissing)
        return "unlabelled";
    const QString number = QString::number(each.target);
    const QString name = QString::fromStdString(each.name);
    return (name == number ? number : number + u'_' + name.left(48).replace(unsafe, u"_"_qs)).toStdString();
}

/// A mask keeps its values, as indices into a palette of its colours, if they fit in a byte.
std::string samplePng(const Block& samples, int64_t sample, const ImageLayout& layout,
                      const SampleScale& scale) {
    const std::vector<int64_t> labels = scale.labels.values();
    if (labels.empty() || labels.front() < 0 || labels.back() > UINT8_MAX) {
        const Image image = paintSample(samples, sample, layout, scale);
        return layout.channels == 1 && std::ranges::all_of(image.pixels(), isGrey) ? encodeGreyPng(image)
                                                                                   : encodePng(image);
    }
    std::vector<Rgb> palette;
    for (int64_t value = 0; value <= UINT8_MAX; ++value)
        palette.push_back(labelColour(value));
    return encodeGreyPng(paintSample(samples, sample, layout, {}), palette);
}

void writePngFolders(const Dataset& dataset, SampleList samples, const std::string& path,
                     const std::optional<Limits>& limits, Job& job) {
    const Split& split = dataset.splits.front();
    const auto layout = imageLayoutOf(*split.images);
    if (!layout)
        fail(ErrorKind::Usage, "the samples of {} are not pictures", split.images->place());
    OutputFolder out(path);
    if (!out.oldNames().empty())
        fail(ErrorKind::Usage, "the folder {} is not empty; choose a new one", inQuotes(path));

    SampleScale scale = limits ? SampleScale{*limits} : wholeScale(split.images, job);
    if (!limits && split.images->dtype == DType::UInt8)
        scale.limits = {0, UINT8_MAX};
    std::ranges::sort(samples);
    const ArrayPtr images = gatheredSamples(split.images, samples, job.runtime());
    forEachSampleRun(*images, job, [&](int64_t first, const Block& run) {
        for (int64_t i = 0; i < run.shape[0]; ++i) {
            job.checkCancelled();
            const int64_t sample = samples[first + i];
            const std::string folder =
                split.labels ? folderName(dataset.classes[split.classOf[sample]]) : ".";
            out.write(fmt::format("{}/{:05}.png", folder, sample), samplePng(run, i, *layout, scale));
        }
    });
    out.commit();
}

} // namespace

void exportSamples(const Dataset& dataset, const SampleList& samples, SampleFormat format,
                   const std::string& path, Job& job, const std::optional<Limits>& limits) {
    if (samples.empty())
        fail(ErrorKind::Usage, "there are no samples to export");
    const Split& split = dataset.splits.front();
    if (format == SampleFormat::ClassFolders && split.images->pictures())
        return exportPictureFiles(*split.images, samples, path, job, [&](int64_t sample) {
            return split.labels ? folderName(dataset.classes[split.classOf[sample]]) : ".";
        });
    if (format == SampleFormat::ClassFolders)
        return writePngFolders(dataset, samples, path, limits, job);
    ArrayPtr images = gatheredSamples(split.images, samples, job.runtime());
    if (images->pictures())
        images = stackedPictures(images, Range::all(images->shape[0]), job);
    std::vector items{whole("images", images)};
    if (split.labels)
        items.push_back(whole("labels", format == SampleFormat::Npz ? storedLabels(dataset, samples, job)
                                                                    : idxLabels(dataset, samples)));
    if (format == SampleFormat::IdxPair)
        return writeIdxPair(items, path, job);
    items.push_back(whole("indices", arrayOf("indices", integerBlock(samples))));
    exportArrays({.items = std::move(items)}, path, job);
}

} // namespace tg
