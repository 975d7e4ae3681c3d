#include "core/export/picture_files.h"
#include "core/formats/png/png.h"
#include "core/io/bytes/files_read.h"
#include "core/samples/export/targets.h"
#include "core/work/job.h"

#include <QRegularExpression>

namespace tg {
namespace {

/// The samples of one split.
struct FolderPart {
    Split split;
    /// In rising order.
    SampleList samples;
    /// Empty, or with its last slash.
    std::string folder;
    std::optional<Limits> limits;
};

/// The number keeps classes apart whose names differ only in what a file name cannot hold.
std::string folderName(const SampleClass& each, int64_t code) {
    static const QRegularExpression unsafe(QStringLiteral(R"([^\p{L}\p{N}-]+)"));
    if (each.isMissing)
        return "unlabelled";
    const QString number = QString::number(code);
    const QString name = QString::fromStdString(each.name);
    return (name == number ? number : number + u'_' + name.left(48).replace(unsafe, u"_"_qs)).toStdString();
}

/// Then a folder of pictures keeps its classes' names, and can take the place of the one that it came from.
bool namesSuitFolders(const Dataset& dataset) {
    static const QRegularExpression plain(
        QStringLiteral(R"(\A[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ ,.'()&+-]{0,47}\z)"));
    std::set<QString> taken{QStringLiteral("unlabelled")};
    return std::ranges::all_of(dataset.splits, [](const Split& split) { return split.images->pictures(); }) &&
           std::ranges::all_of(dataset.classes, [&](const SampleClass& each) {
               const QString name = QString::fromStdString(each.name);
               return each.isMissing || (name.contains(plain) && taken.insert(name.toCaseFolded()).second);
           });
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

void writePngs(const FolderPart& part, const OutputFolder& out, Job& job,
               const std::function<std::string(int64_t)>& folderOf) {
    const ArrayPtr& stored = part.split.images;
    const ImageLayout layout = *imageLayoutOf(*stored);
    SampleScale scale = part.limits ? SampleScale{*part.limits} : wholeScale(stored, job);
    if (!part.limits && stored->dtype == DType::UInt8)
        scale.limits = {0, UINT8_MAX};
    forEachSampleRun(*gatheredSamples(stored, part.samples, job.runtime()), job,
                     [&](int64_t first, const Block& run) {
                         for (int64_t i = 0; i < run.shape[0]; ++i) {
                             job.checkCancelled();
                             const int64_t sample = part.samples[first + i];
                             out.write(fmt::format("{}/{:05}.png", folderOf(sample), sample),
                                       samplePng(run, i, layout, scale));
                         }
                     });
}

void writeClassFolders(const std::vector<FolderPart>& parts, const std::vector<std::string>& classFolders,
                       const std::string& path, Job& job) {
    OutputFolder out(path);
    requireEmptyFolder(out, path);
    FilesRead read;
    const FilesRead::Recorder recorder(read, job);
    int64_t values = 0;
    for (const FolderPart& part : parts)
        values += std::ssize(part.samples) * sampleValues(*part.split.images);
    job.expect(values);
    for (const FolderPart& part : parts) {
        const auto folderOf = [&](int64_t sample) {
            return part.folder + (part.split.labels ? classFolders[part.split.classOf[sample]] : ".");
        };
        if (part.split.images->pictures())
            writePictureFiles(*part.split.images, part.samples, out, job, folderOf);
        else
            writePngs(part, out, job, folderOf);
    }
    read.requireSameBytes(job);
    job.checkCancelled();
    out.commit();
}

} // namespace

SampleExportPlan planClassFolders(const ExportContext& context) {
    context.leaveOutColumns("class folders");
    const ExportedSamples& all = context.all;
    const std::vector<size_t> splits = context.chosen().splits();
    const std::vector<std::string> splitNames = context.fileNamesOfSplits();
    const bool namesSplits = context.namesSplitsInPaths();
    std::vector<FolderPart> parts;
    int64_t missing = 0;
    for (const size_t place : splits) {
        FolderPart& part = parts.emplace_back();
        part.split = all.dataset.splits[place];
        part.folder = namesSplits ? splitNames[place] + "/" : "";
        part.limits = all.details[place].limits;
        ChosenSamples chosen = context.chosen(place);
        std::ranges::transform(chosen.samples(), std::back_inserter(part.samples), &SampleRef::index);
        std::ranges::sort(part.samples);
        const Array& images = *part.split.images;
        if (images.pictures())
            missing += countMissing(*chosen.images(), context.job);
        else if (!imageLayoutOf(images))
            fail(ErrorKind::Usage, "the samples of {} are not pictures", images.place());
        else if (part.limits || images.dtype != DType::UInt8)
            context.notes.add("The values are scaled to 8 bits, as on screen.");
    }
    if (missing > 0)
        context.notes.add(
            fmt::format("No file is written for {} without a picture.", formatCount(missing, "sample")));
    std::vector<std::string> classFolders;
    const bool keepsNames = namesSuitFolders(all.dataset);
    for (size_t place = 0; const SampleClass& each : all.dataset.classes) {
        classFolders.push_back(keepsNames && !each.isMissing ? each.name
                                                             : folderName(each, context.codes.codes[place]));
        ++place;
    }
    return {.write = [parts = std::move(parts), classFolders](const std::string& path, Job& job) {
        writeClassFolders(parts, classFolders, path, job);
    }};
}

} // namespace tg
