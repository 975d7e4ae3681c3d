#include "core/array/convert.h"
#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/export/export.h"
#include "core/formats/idx/idx.h"
#include "core/io/bytes/files_read.h"
#include "core/io/output/protected_files.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/samples/export/targets.h"
#include "core/work/job.h"

// .npz and IDX, which hold regular arrays.
namespace tg {
namespace {

ExportItem wholeItem(std::string name, const ArrayPtr& array) {
    return {std::move(name), array, Slice::all(array->shape)};
}

std::string samplePlace(const ExportContext& context, const SampleRef& sample) {
    const std::vector<Split>& splits = context.all.dataset.splits;
    return fmt::format("sample {}{}", sample.index,
                       splits.size() > 1 ? " of " + inQuotes(splits[sample.split].split) : "");
}

/// Throws, from their headers alone, unless they are of one shape and dtype.
ArrayPtr stackOfPictures(const ExportContext& context, const ChosenSamples& chosen,
                         const ArrayPtr& pictures) {
    Job& job = context.job;
    const PictureFiles& files = *pictures->pictures();
    const int64_t count = pictures->shape[0];
    const auto placeOf = [&](int64_t row) {
        const std::string path = picturePath(files, row, job);
        return samplePlace(context, chosen.samples()[row]) +
               (path.empty() ? "" : " (" + inQuotes(path) + ")");
    };
    const auto kindOf = [&](int64_t row, const Result<Bytes>& file) {
        const Result<PictureHeader> header =
            file ? attempt([&] { return readPictureHeader(*file); }) : file.error();
        if (!header)
            throw header.error().within(placeOf(row));
        return fmt::format("{} {}", dtypeName(header->dtype), formatShape(header->shape));
    };
    const std::string first = kindOf(0, files.read(SampleList{0}, job).at(0));
    const int64_t checked = std::min(count, context.mostPictures);
    const AxisCuts runs = AxisCuts::every(8, checked);
    job.forEach(runs.parts(), [&](int64_t run) {
        job.checkCancelled();
        SampleList rows;
        for (int64_t i = runs.begin(run); i < runs.end(run); ++i)
            rows.push_back(i * count / checked);
        for (size_t i = 0; const Result<Bytes>& file : files.read(rows, job)) {
            const int64_t row = rows[i++];
            if (const std::string kind = kindOf(row, file); kind != first)
                fail(ErrorKind::Unsupported,
                     "an array needs pictures of one size, but {} is {} and {} is {}; Parquet and class "
                     "folders take any",
                     placeOf(0), first, placeOf(row), kind);
        }
    });
    return stackedPictures(pictures, Range::all(count), job);
}

/// Without its validity if nothing is missing, so that integers stay integers.
ArrayPtr plainIfWhole(const ArrayPtr& array, Job& job) {
    if (!array->validity || countMissing(*array, job) > 0)
        return array;
    Array plain = *array;
    plain.validity = nullptr;
    return std::make_shared<const Array>(std::move(plain));
}

ArrayPtr imageArray(const ExportContext& context, ChosenSamples& chosen) {
    const ArrayPtr images = chosen.images();
    return images->pictures() ? stackOfPictures(context, chosen, images) : plainIfWhole(images, context.job);
}

void requireLabels(const ExportContext& context, const ChosenSamples& chosen, std::string_view target) {
    const Dataset& dataset = context.all.dataset;
    for (const SampleRef& sample : chosen.samples()) {
        const Split& split = dataset.splits[sample.split];
        if (!split.labels || dataset.classes[split.classOf[sample.index]].isMissing)
            fail(ErrorKind::Unsupported, "{} has no label, which {} cannot mark",
                 samplePlace(context, sample), target);
    }
}

/// The arrays of an .npz, or of one split in it.
class NpzGroup {
public:
    NpzGroup(const ExportContext& context, std::optional<size_t> split, std::string prefix)
        : m_context(context), m_chosen(context.chosen(split)), m_prefix(std::move(prefix)) {}

    std::vector<ExportItem> items() {
        const bool hasImages = m_context.all.hasImages;
        std::vector<SampleTable::Column> columns = m_chosen.columns();
        const auto nameColumns = [&] {
            for (SampleTable::Column& column : columns)
                column.name = m_names.take(column.name);
        };
        if (hasImages)
            addImagesAndLabels();
        else
            nameColumns();
        add(m_names.take("indices"), m_chosen.indices());
        if (m_chosen.splits().size() > 1 || (m_prefix.empty() && m_context.all.hasSeveralSplits))
            add(m_names.take("split"), m_chosen.splitNames());
        if (hasImages)
            nameColumns();
        for (const auto& [name, values] : columns)
            addColumn(name, values);
        const ArrayPtr paths = hasImages ? m_chosen.paths() : nullptr;
        if (paths && m_names.take("paths") == "paths" &&
            countMissing(*paths, m_context.job) < paths->shape[0])
            addColumn("paths", paths);
        return std::move(m_items);
    }

private:
    void add(const std::string& name, const ArrayPtr& array) {
        if (array->validity)
            m_context.notes.addColumn("Missing values become NaN, and so integers float64, in", name);
        m_items.push_back(wholeItem(m_prefix + name, array));
    }

    void addImagesAndLabels() {
        add(m_names.take("images"), imageArray(m_context, m_chosen));
        m_names.take("class_names");
        if (const ArrayPtr labels = m_chosen.labels()) {
            if (labels->dtype == DType::String)
                requireLabels(m_context, m_chosen, "an array of strings");
            add(m_names.take("labels"), plainIfWhole(labels, m_context.job));
        }
    }

    void addColumn(const std::string& name, const ArrayPtr& given) {
        ExportNotes& notes = m_context.notes;
        if (given->pictures()) {
            const Result<ArrayPtr> stack =
                attempt([&] { return stackOfPictures(m_context, m_chosen, given); });
            m_context.job.checkCancelled();
            return stack ? add(name, *stack)
                         : notes.addColumn("Left out, as their pictures are not all there and of one size",
                                           name);
        }
        if (given->items())
            return notes.addColumn("Left out, as .npz has no lists of several lengths", name);
        const ArrayPtr values = plainIfWhole(given, m_context.job);
        if (values->validity && values->dtype == DType::String)
            return notes.addColumn("Left out, as .npz cannot mark a missing string", name);
        add(name, values);
        if (!values->categories ||
            (m_context.all.hasImages && std::ranges::includes(m_context.codes.names, *values->categories)))
            return;
        if (const auto list = listOfNames(*values->categories))
            add(m_names.take(name + "_categories"), arrayOfStrings(*list));
        else
            notes.addColumn("Written without the names of their classes", name);
    }

    const ExportContext& m_context;
    ChosenSamples m_chosen;
    std::string m_prefix;
    ColumnNames m_names;
    std::vector<ExportItem> m_items;
};

/// Nothing if no class has a name.
std::optional<std::vector<std::string>> classNameList(const ExportContext& context) {
    const ClassCodes& codes = context.codes;
    if (codes.names.empty())
        return std::nullopt;
    auto list = listOfNames(codes.names, codes.codes.empty() ? -1 : std::ranges::max(codes.codes));
    if (!list)
        context.notes.add("The names of the classes are left out, as their numbers do not suit a list.");
    return list;
}

/// IDX has neither strings nor 64-bit integers, and its readers expect a number for each sample.
ArrayPtr idxLabels(const ExportContext& context, const ChosenSamples& chosen) {
    requireLabels(context, chosen, "IDX");
    Block codes = Block::allocate(DType::Int64, {std::ssize(chosen.samples())});
    std::ranges::transform(chosen.samples(), codes.writable<int64_t>().begin(), [&](const SampleRef& sample) {
        return context.codes.codes[context.all.dataset.splits[sample.split].classOf[sample.index]];
    });
    const auto [low, high] = std::ranges::minmax(codes.values<int64_t>());
    if (low < INT32_MIN || high > INT32_MAX)
        fail(ErrorKind::Unsupported, "IDX cannot hold labels from {} to {}; export to .npz instead", low,
             high);
    return arrayOf("labels", widened(codes, low >= 0 && high <= UINT8_MAX ? DType::UInt8 : DType::Int32));
}

/// No file takes its name before all are whole. The last has `names`, if there are any.
void writeIdxFiles(const std::vector<ExportItem>& items, const std::string& names,
                   const std::vector<std::string>& paths, Job& job) {
    std::vector<std::unique_ptr<OutputFile>> files;
    for (const std::string& path : paths) {
        files.push_back(std::make_unique<OutputFile>(path));
        requireUnprotected(path, job);
    }
    int64_t values = 0;
    for (const ExportItem& item : items)
        values += elementCount(item.array->shape);
    job.expect(values);
    FilesRead read;
    const FilesRead::Recorder recorder(read, job);
    for (size_t i = 0; i < files.size(); ++i) {
        if (i < items.size())
            idxWriter.write({.items = {items[i]}}, *files[i], job);
        else
            files[i]->write(names);
        files[i]->sync();
    }
    read.requireSameBytes(job);
    job.checkCancelled();
    for (const auto& file : files)
        file->commit();
}

} // namespace

SampleExportPlan planNpz(const ExportContext& context) {
    ExportRequest request;
    const std::vector<size_t> splits = context.chosen().splits();
    if (context.all.keepsSplitsApart) {
        ColumnNames groups;
        for (const size_t split : splits) {
            const std::string prefix = groups.take(context.all.dataset.splits[split].split) + "/";
            std::ranges::move(NpzGroup(context, split, prefix).items(), std::back_inserter(request.items));
        }
    } else {
        request.items = NpzGroup(context, std::nullopt, "").items();
    }
    if (const auto names = context.all.hasImages ? classNameList(context) : std::nullopt)
        request.items.push_back(wholeItem("class_names", arrayOfStrings(*names)));
    return {.endings = {""},
            .write = [request](const std::string& path, Job& job) { exportArrays(request, path, job); }};
}

SampleExportPlan planIdx(const ExportContext& context) {
    context.leaveOutColumns("IDX files");
    const std::vector<size_t> splits = context.chosen().splits();
    const std::vector<std::string> splitNames = context.fileNamesOfSplits();
    const bool namesSplits = context.namesSplitsInPaths();
    std::vector<ExportItem> items;
    std::vector<std::string> endings;
    for (const size_t split : splits) {
        const auto add = [&](const char* name, const ArrayPtr& array) {
            items.push_back(wholeItem(name, array));
            endings.push_back(fmt::format("{}-{}-idx{}-{}", namesSplits ? "-" + splitNames[split] : "", name,
                                          array->shape.size(),
                                          array->dtype == DType::UInt8                  ? "ubyte"
                                          : dtypeKind(array->dtype) == DTypeKind::Float ? "float"
                                                                                        : "int"));
        };
        ChosenSamples chosen = context.chosen(split);
        add("images", imageArray(context, chosen));
        if (context.all.dataset.splits[split].labels)
            add("labels", idxLabels(context, chosen));
    }
    std::string names;
    for (const std::string& name : classNameList(context).value_or(std::vector<std::string>()))
        names += printable(name) + "\n";
    if (!names.empty())
        endings.emplace_back("-classes.txt");
    const auto write = [items, names, endings](const std::string& prefix, Job& job) {
        std::vector<std::string> paths;
        for (const std::string& ending : endings)
            paths.push_back(prefix + ending);
        writeIdxFiles(items, names, paths, job);
    };
    return {.endings = endings, .write = write};
}

} // namespace tg
