#include "core/array/convert.h"
#include "core/base/limits.h"
#include "core/engine/tiles.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/hdf5/helper/helper_client.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <set>

// libhdf5 lays out the file and gives its metadata. The values stream from here into the room left for them.
namespace tg::hdf5 {
namespace {

constexpr size_t mostAxes = 32;

std::string pathOf(const ExportItem& item) {
    return item.name.starts_with('/') ? item.name : "/" + item.name;
}

/// HDF5 would silently change some names, and cannot store others.
void requireStorableNames(const ExportRequest& request) {
    std::set<std::string> paths;
    for (const ExportItem& item : request.items) {
        const std::string path = pathOf(item) + "/";
        if (path.find("//") != std::string::npos || path.find("/./") != std::string::npos ||
            path.find('\0') != std::string::npos)
            fail(ErrorKind::Usage, "HDF5 cannot store the name {}; give the array another",
                 inQuotes(item.name));
        if (!paths.insert(path).second)
            fail(ErrorKind::Usage, "two of the arrays would be called {}", inQuotes(pathOf(item)));
    }
    const auto clash = std::ranges::adjacent_find(
        paths, [](const std::string& path, const std::string& next) { return next.starts_with(path); });
    if (clash != paths.end())
        fail(ErrorKind::Usage, "in HDF5, {} cannot be both an array and a group",
             inQuotes(clash->substr(1, clash->size() - 2)));
}

/// Strings get one width, since those of varying length could only be written by libhdf5 itself.
void measureStrings(const ExportItem& item, wire::NewDataset& dataset, Job& job) {
    dataset.set_item_size(1);
    dataset.set_utf8(true);
    std::mutex mutex;
    forEachTile(*item.array, item.slice.box, TileOrder::Unplaced, job, [&](const Tile& tile) {
        const std::scoped_lock lock(mutex);
        for (int64_t i = 0, count = tile.block.count(); i < count; ++i) {
            const std::string_view text = tile.block.stringAt(i);
            if (text.ends_with('\0'))
                fail(ErrorKind::Unsupported,
                     "a string ends in a zero byte, which HDF5 would take for padding");
            dataset.set_utf8(dataset.utf8() && isUtf8(text));
            dataset.set_item_size(std::max(dataset.item_size(), std::ssize(text)));
        }
        job.advance(-tile.block.count()); // The values are counted again as they are written.
    });
}

/// Other programs would read the bits of a float of one byte as another number, or not at all.
DType storedDType(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Float && dtypeSize(dtype) == 1 ? DType::Float32 : dtype;
}

wire::NewDataset datasetFor(const ExportItem& item, Job& job) {
    const Shape shape = item.slice.shape();
    if (shape.size() > mostAxes)
        fail(ErrorKind::Unsupported, "rank {} is over HDF5's limit of {}", shape.size(), mostAxes);
    const DType dtype = storedDType(item.array->dtype);
    wire::NewDataset dataset;
    dataset.set_name(pathOf(item));
    dataset.set_dtype(std::string(dtypeName(dtype)));
    dataset.set_item_size(dtypeSize(dtype));
    dataset.mutable_shape()->Add(shape.begin(), shape.end());
    if (dtype == DType::String)
        measureStrings(item, dataset, job);
    validateShape(shape, dataset.item_size());
    return dataset;
}

/// Padded strings may take far more memory than their tile did, so they are written a few at a time.
void writeStrings(const Block& strings, int64_t width, int64_t& offset, OutputFile& out) {
    std::string padded;
    for (int64_t i = 0, count = strings.count(); i < count; ++i) {
        const std::string_view text = strings.stringAt(i);
        if (std::ssize(text) > width)
            fail(ErrorKind::Changed, "the strings changed during the export");
        padded.append(text).append(width - text.size(), '\0');
        if (std::ssize(padded) >= MiB || i + 1 == count) {
            out.overwrite(std::exchange(offset, offset + std::ssize(padded)), padded);
            padded.clear();
        }
    }
}

void writeValues(const ExportItem& item, int64_t itemSize, int64_t offset, OutputFile& out, Job& job) {
    const DType dtype = storedDType(item.array->dtype);
    Turnstile writers;
    forEachTile(*item.array, item.slice.box, TileOrder::RowMajor, job, [&](const Tile& tile) {
        if (dtype == DType::String)
            return writers.pass(tile.number, job, [&] { writeStrings(tile.block, itemSize, offset, out); });
        const Bytes values = widened(tile.block, dtype).data;
        writers.pass(tile.number, job,
                     [&] { out.overwrite(std::exchange(offset, offset + values.size()), values.text()); });
    });
}

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    requireStorableNames(request);
    HelperRequest call;
    call.request.set_task(wire::Request::LAY_OUT);
    for (const ExportItem& item : request.items)
        *call.request.add_datasets() = within(item.array->place(), [&] { return datasetFor(item, job); });
    const wire::Reply file = HelperClient().run(call, job);

    out.overwrite(file.size() - 1, std::string(1, '\0'));
    for (const wire::Page& page : file.pages())
        out.overwrite(page.offset(), page.data());
    for (int i = 0; i < call.request.datasets_size(); ++i)
        writeValues(request.items[i], call.request.datasets(i).item_size(), file.offsets().at(i), out, job);
}

} // namespace
} // namespace tg::hdf5

namespace tg {

const Writer hdf5Writer{".h5", "HDF5", true, hdf5::write};

} // namespace tg
