#include "core/engine/pictures.h"
#include "core/export/export.h"
#include "core/export/picture_files.h"
#include "core/formats/png/png.h"
#include "core/formats/support/table_listing.h"
#include "core/samples/export/targets.h"
#include "core/work/job.h"

// Parquet and CSV, which hold a row for each sample.
namespace tg {
namespace {

using Columns = std::vector<SampleTable::Column>;

/// The columns that we add come first. Beside images they have the first claim to their names too, but a
/// table's own columns keep theirs.
ArrayPtr tableOfBoth(const ExportContext& context, Columns added, Columns own) {
    std::erase_if(added, [](const SampleTable::Column& column) { return !column.values; });
    ColumnNames names;
    for (Columns* columns : context.all.hasImages ? std::array{&added, &own} : std::array{&own, &added}) {
        for (SampleTable::Column& column : *columns)
            column.name = names.take(column.name);
    }
    Table table;
    for (const Columns* columns : {&added, &own}) {
        for (const auto& [name, values] : *columns)
            table.columns.push_back({name, values});
    }
    const Shape shape{std::ssize(context.all.samples), std::ssize(table.columns)};
    return std::make_shared<const Array>(Array{.name = std::string(wholeTable),
                                               .dtype = DType::String,
                                               .shape = shape,
                                               .layout = std::move(table),
                                               .isDerived = true});
}

void writeRows(const ArrayPtr& table, const Range& rows, const std::string& path, Job& job) {
    Slice slice = Slice::all(table->shape);
    slice.box[0] = rows;
    exportArrays({.items = {{table->name, table, slice}}}, path, job);
}

SampleExportPlan planOfOneFile(const ArrayPtr& table) {
    return {.endings = {""}, .write = [table](const std::string& path, Job& job) {
                writeRows(table, Range::all(table->shape[0]), path, job);
            }};
}

/// As PNG files, if NumPy gets the very same array from Pillow for each. Otherwise they stay as they are.
ArrayPtr asPngsIfLossless(const ArrayPtr& images) {
    const Shape& shape = images->shape;
    const int64_t channels = shape.size() == 4 ? shape[3] : 1;
    const std::optional<ImageLayout> layout = images->isRegular() ? imageLayoutOf(*images) : std::nullopt;
    if (!layout || images->dtype != DType::UInt8 || shape.size() < 3 || layout->height != shape[1] ||
        layout->width != shape[2] || layout->channels != channels || (shape.size() == 4 && channels == 1))
        return images;
    const auto read = [images, layout = *layout](std::span<const int64_t> indices, Job& job) {
        const Block pixels = readSamples(*images, indices, job);
        std::vector<Result<Bytes>> files;
        for (int64_t i = 0; i < std::ssize(indices); ++i) {
            job.checkCancelled();
            files.emplace_back(Bytes::from(encodePng(pixels.data.data() + i * layout.values(), layout.height,
                                                     layout.width, layout.channels)));
        }
        return files;
    };
    return std::make_shared<const Array>(pictureArray(images->name, shape[0], {read}));
}

/// With a name for every code, as Hugging Face's ClassLabel needs.
ArrayPtr classLabels(const ExportContext& context, ChosenSamples& chosen) {
    const ArrayPtr codes = chosen.classCodes();
    if (!codes)
        return nullptr;
    Categories names = context.codes.names;
    const auto [low, high] = std::ranges::minmax(context.codes.codes);
    // To `datasets`, -1 is no label.
    if (const auto list = low >= -1 ? listOfNames(names, high) : std::nullopt) {
        for (int64_t code = 0; const std::string& name : *list)
            names[code++] = name;
    }
    return withCategories(codes, names);
}

/// QMNIST's labels say more than their classes.
void addQmnistRows(const ExportContext& context, ChosenSamples& chosen, Columns& columns) {
    if (context.all.hasImages && std::ranges::any_of(chosen.splits(), [&](size_t split) {
            const ArrayPtr& stored = context.all.details[split].storedLabels;
            return stored && holdsQmnistRows(*stored, context.job);
        }))
        columns.push_back({"label_rows", chosen.labels()});
}

/// Each run of samples from one split, with the name of its file.
std::vector<std::pair<std::string, Range>> parquetFilesOf(const ExportContext& context) {
    const std::vector<SampleRef>& samples = context.all.samples;
    const std::vector<std::string> names = context.fileNamesOfSplits();
    std::vector<std::pair<std::string, Range>> files;
    for (auto first = samples.begin(); first != samples.end();) {
        const auto end = std::ranges::upper_bound(first, samples.end(), first->split, {}, &SampleRef::split);
        files.emplace_back(names[first->split] + ".parquet", Range{first - samples.begin(), 1, end - first});
        first = end;
    }
    return files;
}

} // namespace

SampleExportPlan planParquet(const ExportContext& context, bool hasFileForEachSplit) {
    if (hasFileForEachSplit && !std::ranges::is_sorted(context.all.samples, {}, &SampleRef::split)) {
        ExportedSamples grouped = context.all;
        std::ranges::stable_sort(grouped.samples, {}, &SampleRef::split);
        return planParquet({grouped, context.codes, context.notes, context.mostPictures, context.job}, true);
    }
    ChosenSamples chosen = context.chosen();
    Columns added;
    if (context.all.hasImages)
        added = {{"image", asPngsIfLossless(chosen.images())}, {"label", classLabels(context, chosen)}};
    added.push_back({"index", chosen.indices()});
    if (!hasFileForEachSplit && (chosen.splits().size() > 1 || context.all.hasSeveralSplits))
        added.push_back({"split", chosen.splitNames()});
    Columns own = chosen.columns();
    addQmnistRows(context, chosen, own);
    std::erase_if(own, [&](const SampleTable::Column& column) {
        const bool isComplexColumn = dtypeKind(column.values->dtype) == DTypeKind::Complex;
        if (isComplexColumn)
            context.notes.addColumn("Left out, as Parquet has no complex numbers", column.name);
        return isComplexColumn;
    });
    const ArrayPtr table = tableOfBoth(context, std::move(added), std::move(own));
    if (!hasFileForEachSplit)
        return planOfOneFile(table);
    // All have the same columns, as `datasets` requires.
    return {.write = [table, files = parquetFilesOf(context)](const std::string& path, Job& job) {
        OutputFolder out(path);
        requireEmptyFolder(out, path);
        job.expect(elementCount(table->shape));
        for (const auto& [name, rows] : files)
            writeRows(table, rows, out.pathOf(name), job);
        out.commit();
    }};
}

SampleExportPlan planCsv(const ExportContext& context) {
    const ExportedSamples& all = context.all;
    ChosenSamples chosen = context.chosen();
    Columns added{{"index", chosen.indices()}};
    if (all.hasImages || all.hasSeveralSplits || all.dataset.splits[chosen.splits().front()].split != "all")
        added.push_back({"split", chosen.splitNames()});
    const ArrayPtr paths = all.hasImages ? chosen.paths() : nullptr;
    if (all.hasImages) {
        const ArrayPtr codes = chosen.classCodes();
        added.insert(added.end(),
                     {{"label", codes}, {"class", codes ? chosen.classNames() : nullptr}, {"path", paths}});
        context.notes.add("A CSV file cannot hold the images.");
    }
    Columns given = chosen.columns();
    addQmnistRows(context, chosen, given);
    Columns own;
    for (const auto& [name, values] : given) {
        if (!hasOneCellEach(*values)) {
            context.notes.addColumn("Left out, as they have several values for each sample", name);
        } else if (values->pictures() || values->isBinary) {
            context.notes.addColumn("Left out, as they hold pictures or bytes", name);
        } else if (all.hasImages && values->categories &&
                   std::ranges::includes(context.codes.names, *values->categories)) {
            // So that predictions can be compared with the labels.
            own.push_back({name, withCategories(values, {})});
            own.push_back({name + "_class", values});
        } else if (!paths || name != "paths" || values->name != paths->name) {
            own.push_back({name, values});
        }
    }
    return planOfOneFile(tableOfBoth(context, std::move(added), std::move(own)));
}

} // namespace tg
