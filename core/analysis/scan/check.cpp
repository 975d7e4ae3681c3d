#include "core/analysis/scan/check.h"

#include "core/analysis/derive/stored_values.h"
#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/work/job.h"

namespace tg {
namespace {

void record(CheckReport& report, const std::string& name, const Error& error) {
    const bool saysNothingOfData = error.kind() == ErrorKind::Unsupported || error.kind() == ErrorKind::Io ||
                                   error.kind() == ErrorKind::Changed ||
                                   error.kind() == ErrorKind::OverLimit || error.isInterruption();
    (saysNothingOfData ? report.unchecked : report.damaged).push_back({name, error});
}

/// One broken picture does not hide the others.
void checkPictures(CheckReport& report, const Array& pictures, Job& job) {
    const Block marks{.validity = pictures.validity
                                      ? readBox(*pictures.validity, wholeBox(pictures.shape), job).data
                                      : Bytes()};
    std::vector<int64_t> present;
    for (int64_t index = 0; index < pictures.shape[0]; ++index) {
        if (!marks.isMissing(index))
            present.push_back(index);
    }
    std::mutex mutex;
    std::map<int64_t, Error> faults;
    forEachPictureFile(pictures, present, job, [&](int64_t i, const Result<Bytes>& file) {
        if (const auto pixels = file ? attempt([&] { return decodePicture(*file, job); }) : file.error();
            !pixels) {
            const std::scoped_lock lock(mutex);
            faults.emplace(present[i], pixels.error());
        }
    });
    for (const auto& [index, fault] : faults)
        record(report, pictures.name,
               fault.within(picturePlace(*pictures.pictures(), index, job)).within(pictures.place()));
}

} // namespace

CheckReport checkSource(const Source& source, Job& job) {
    if (source.traits().indexReadsValues) {
        const auto indexed = attempt([&] { source.index(job); });
        if (!indexed && !indexed.error().isDamage())
            throw indexed.error();
        CheckReport report{.arrays = source.rowCount().arrays};
        for (const Error& problem : source.problems(job))
            record(report, problem.array(), problem);
        if (!indexed)
            record(report, {}, indexed.error());
        // To the index, a picture is only bytes.
        for (const ColumnSummary& column : source.columnSummaries()) {
            const ArrayPtr array = column.dtype == "image" ? source.find(column.array, job) : nullptr;
            if (array && array->pictures())
                checkPictures(report, *array, job);
        }
        return report;
    }

    const std::vector<ArrayPtr> arrays = source.allArrays(job);
    int64_t values = 0;
    for (const ArrayPtr& array : arrays)
        values += std::min(array->problem() ? 0 : elementCount(array->shape), INT64_MAX - values);
    job.expect(values);

    CheckReport report{.arrays = std::ssize(arrays)};
    for (const ArrayPtr& array : arrays) {
        const auto outcome = capture([&] {
            if (array->pictures())
                return checkPictures(report, *array, job);
            forEachStoredBlock(*array, wholeBox(array->shape), job, [](const Block&, int64_t) {});
        });
        job.checkCancelled();
        if (!outcome)
            record(report, array->name, outcome.error());
    }
    for (const Unread& problem : Coverage::of(source, job).unread)
        record(report, {}, problem.error);
    return report;
}

} // namespace tg
