#include "core/engine/cells.h"
#include "core/formats/arrow/annotations.h"
#include "core/formats/arrow/arrow.h"
#include "core/formats/arrow/arrow_helper.h"
#include "core/formats/arrow/output_column.h"
#include "core/work/runtime.h"

namespace tg::columnar {
namespace {

std::vector<OutputColumn> outputColumnsOf(const ExportRequest& request, Job& job) {
    std::vector<OutputColumn> columns;
    std::set<std::string> names;
    const auto add = [&](const std::string& name, const ArrayPtr& array, const Slice& slice) {
        if (!names.insert(name).second)
            fail(ErrorKind::Usage, "two of the columns are called {}", inQuotes(name));
        const int64_t rows = columns.emplace_back(name, array, slice, job).rows();
        if (rows != columns[0].rows())
            fail(ErrorKind::Usage,
                 "the columns of a Parquet file have one length, but {} has {} and {} has {}",
                 inQuotes(columns[0].leaves()[0].path[0]), formatCount(columns[0].rows(), "row"),
                 inQuotes(name), formatCount(rows));
    };
    for (const auto& [name, array, slice] : request.items) {
        if (!array->table()) {
            add(name, array, slice);
            continue;
        }
        for (int64_t i = 0; auto [values, own] : columnsIn(*array, slice)) {
            const std::string& label = array->table()->columns[slice.box.back().at(i++)].name;
            // One record is one row, whatever lists it holds.
            if (array->shape.size() == 1)
                own.newAxes = {0};
            else if (std::all_of(slice.dropped.begin(), slice.dropped.end() - 1, std::identity()))
                own.dropped[0] = false;
            add(request.items.size() > 1 && !array->isDerived ? name + "/" + label : label, values, own);
        }
    }
    if (columns.empty())
        fail(ErrorKind::Usage, "there is no column to export");
    return columns;
}

Description descriptionOf(const std::vector<OutputColumn>& columns) {
    Description table;
    std::vector<std::shared_ptr<const Categories>> categories;
    for (const OutputColumn& column : columns) {
        std::ranges::move(column.leaves(), std::back_inserter(table.columns));
        categories.resize(table.columns.size(), column.categories());
    }
    table.metadata = metadataFor(table.columns, categories);
    return table;
}

void writeParquet(const ExportRequest& request, OutputFile& out, Job& job) {
    // It holds the file's state from the first request to the last, so it is not one of the pool.
    HelperProcess helper(arrowHelper());
    const auto tell = [&](const std::string& frame) {
        helper.talk(
            [&](const os::Channel& channel) {
                channel.send(frame);
                Frame reply;
                while ((reply = Frame::from(channel)).kind == Reply::Output)
                    out.write(reply.unpacker().take<std::string_view>());
                reply.answer();
            },
            job);
    };
    const std::vector<OutputColumn> columns = outputColumnsOf(request, job);
    tell(packed(Task::Create, descriptionOf(columns)));

    const int64_t rows = columns[0].rows();
    int64_t values = 0;
    for (const ExportItem& item : request.items)
        values += rows > 0 ? elementCount(item.slice.shape()) / rows : 0;
    // Each column costs a read for each batch, so a wide table gets larger ones.
    const int64_t batchBytes = std::clamp(std::ssize(columns) * 64 * KiB, 4 * MiB,
                                          std::max(4 * MiB, job.runtime().memoryBudget() / 16));
    // How large the rows are shows only as they are read.
    for (int64_t first = 0, count = 1; first < rows;) {
        count = std::min(count, rows - first);
        std::vector<std::vector<Run>> read(columns.size());
        job.forEach(std::ssize(columns), [&](int64_t i) { read[i] = columns[i].read(first, count, job); });
        std::vector<Run> runs;
        for (std::vector<Run>& leaves : read)
            std::ranges::move(leaves, std::back_inserter(runs));
        const std::string frame = packed(Task::Append, std::exchange(runs, {}));
        tell(frame);
        job.advance(count * values);
        first += count;
        count = std::clamp<int64_t>(count * batchBytes / std::ssize(frame), 1, 4 * count);
    }
    for (const OutputColumn& column : columns)
        column.verify(job);
    tell(packed(Task::Finish));
}

} // namespace
} // namespace tg::columnar

const tg::Writer tg::parquetWriter{".parquet", "Apache Parquet", true, columnar::writeParquet, true};
