#include "core/export/export.h"

#include "core/engine/cells.h"
#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/io/bytes/files_read.h"
#include "core/io/output/protected_files.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QString>

#include <set>

namespace tg {
namespace {

std::string extensionsOf(bool onlyForSeveral) {
    std::string list;
    for (const Writer* writer : writers()) {
        if (writer->holdsSeveral || !onlyForSeveral)
            list += fmt::format("{}{}", list.empty() ? "" : ", ", writer->extension);
    }
    return list;
}

/// Throws unless the request is one that a writer may be given.
int64_t countValues(const ExportRequest& request) {
    if (request.items.empty())
        fail(ErrorKind::Usage, "there is no array to export");
    int64_t values = 0;
    std::set<std::string> names;
    for (const ExportItem& item : request.items) {
        if (const Error* problem = item.array->problem())
            throw problem->within(item.array->place());
        for (const ColumnSlice& column :
             item.array->table() ? columnsIn(*item.array, item.slice) : std::vector<ColumnSlice>()) {
            if (const Error* problem = column.values->problem())
                throw problem->within(column.values->place())
                    .within("slice the table to leave out this column");
        }
        if (!names.insert(item.name).second)
            fail(ErrorKind::Usage, "two of the arrays are called {}", inQuotes(item.name));
        values = checkedAdd(values, elementCount(item.slice.shape()));
    }
    return values;
}

/// For a target that holds several arrays, but no tables: each column is an array.
std::vector<ExportItem> withColumns(const std::vector<ExportItem>& items) {
    std::vector<ExportItem> all;
    for (const ExportItem& item : items) {
        if (!item.array->table()) {
            all.push_back(item);
            continue;
        }
        const Range& chosen = item.slice.box.back();
        const bool isUnnamed = item.array->isDerived && item.name == item.array->name;
        for (int64_t i = 0; const auto& [values, slice] : columnsIn(*item.array, item.slice)) {
            const std::string& label = item.array->table()->columns[chosen.at(i++)].name;
            all.push_back({isUnnamed ? label : item.name + "/" + label, values, slice});
        }
    }
    return all;
}

/// For a target that has neither tables nor nulls.
ExportRequest withRegularArrays(ExportRequest request, Job& job) {
    for (ExportItem& item : request.items) {
        if (item.array->pictures()) {
            item.array = stackedPictures(item.array, item.slice.box[0], job);
            for (size_t axis = 1; axis < item.array->shape.size(); ++axis) {
                item.slice.box.push_back(Range::all(item.array->shape[axis]));
                item.slice.dropped.push_back(false);
            }
        }
        if (item.array->table() && item.array->isDerived)
            fail(ErrorKind::Usage,
                 "the target has no tables; name one column, or export to .parquet, .csv or .npz");
        item.array =
            item.array->table() ? cellText(item.array) : withMissingAsNan(item.array, item.slice.box);
        within(item.array->place(), [&] { requireRegular(*item.array); });
    }
    return request;
}

} // namespace

const Writer& writerFor(const Location& target) {
    const std::string lowered = QString::fromStdString(target.withSecrets()).toLower().toStdString();
    for (const Writer* writer : writers()) {
        if (lowered.ends_with(writer->extension))
            return *writer;
    }
    fail(ErrorKind::Usage, "cannot tell which format to write to {}: end the name in one of {}",
         inQuotes(target.text()), extensionsOf(false));
}

void exportArrays(const ExportRequest& request, const Location& target, Job& job) {
    if (request.isCompressed && (schemeOf(target) || !writerFor(target).canCompress))
        fail(ErrorKind::Usage, "only an export to .h5 can be compressed");
    if (const Scheme* scheme = schemeOf(target)) {
        if (!scheme->write)
            fail(ErrorKind::Usage, "an address that begins with {}:// can only be read", scheme->name);
        job.expect(countValues(request));
        within(printable(target.text()),
               [&] { scheme->write(withRegularArrays(request, job), target, job); });
        return;
    }
    const Writer& writer = writerFor(target);
    if (request.items.size() > 1 && !writer.holdsSeveral)
        fail(ErrorKind::Usage, "a {} file holds one array, not {}; use one of {}", writer.extension,
             request.items.size(), extensionsOf(true));
    const int64_t values = countValues(request);

    OutputFile out(target.withSecrets());
    requireUnprotected(target.withSecrets(), job);
    FilesRead files;
    const FilesRead::Recorder recorder(files, job);
    ExportRequest given = request;
    if (!writer.takesCells && writer.holdsSeveral)
        given.items = withColumns(given.items);
    if (!writer.takesCells)
        given = withRegularArrays(std::move(given), job);
    job.expect(std::max(values, countValues(given)));
    writer.write(given, out, job);
    files.requireSameBytes(job);
    job.checkCancelled();
    out.commit();
}

} // namespace tg
