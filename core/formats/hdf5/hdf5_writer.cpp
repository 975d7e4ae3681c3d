#include "core/array/convert.h"
#include "core/base/limits.h"
#include "core/engine/tiles.h"
#include "core/formats/hdf5/chunk_writer.h"
#include "core/formats/hdf5/export_plan.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/hdf5/helper/helper_client.h"
#include "core/text/text.h"
#include "core/work/job.h"

// libhdf5 lays out the file and gives its metadata. The values stream from here into the room left for them.
// Compressed ones are written first, since their sizes are not known before.
namespace tg::hdf5 {
namespace {

constexpr size_t mostAxes = 32;
/// Left free for the superblock and the root group, before the first chunk.
constexpr int64_t roomAtStart = 4 * KiB;

/// Other programs would read the bits of a float of one byte as another number, or not at all.
DType storedDType(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Float && dtypeSize(dtype) == 1 ? DType::Float32 : dtype;
}

/// Padded strings may take far more memory than their tile did, so they are written a few at a time.
void writeStrings(const Block& strings, int64_t width, const std::function<void(Bytes)>& write) {
    std::string padded;
    for (int64_t i = 0, count = strings.count(); i < count; ++i) {
        const std::string_view text = strings.stringAt(i);
        if (std::ssize(text) > width)
            fail(ErrorKind::Changed, "the strings changed during the export");
        padded.append(text).append(width - text.size(), '\0');
        if (std::ssize(padded) >= MiB || i + 1 == count)
            write(Bytes::from(std::exchange(padded, {})));
    }
}

class FileWriter {
public:
    FileWriter(const ExportRequest& request, OutputFile& out, Job& job)
        : m_request(request), m_plan(planExport(request, job)), m_out(out), m_job(job) {}

    void write() {
        HelperRequest call;
        call.request.set_task(wire::Request::LAY_OUT);
        if (m_plan.isNetcdf)
            call.request.set_netcdf_properties("version=2,tensorglass=" TENSORGLASS_VERSION);
        for (const PlannedDataset& planned : m_plan.datasets)
            *call.request.add_datasets() = within(planned.array ? planned.array->place() : "a dimension",
                                                  [&] { return datasetFor(planned); });
        int64_t end = roomAtStart;
        for (int i = 0; m_request.isCompressed && i < call.request.datasets_size(); ++i) {
            if (wire::NewDataset& dataset = *call.request.mutable_datasets(i);
                isStreamed(dataset) && !dataset.shape().empty() &&
                elementCount(toShape(dataset.shape())) > 0) {
                ChunkWriter chunks(dataset, end, m_out);
                writeChunks(m_plan.datasets[i], dataset.item_size(), chunks);
            }
        }
        const wire::Reply file = HelperClient().run(call, m_job);

        m_out.overwrite(file.size() - 1, std::string(1, '\0'));
        for (const wire::Page& page : file.pages())
            m_out.overwrite(page.offset(), page.data());
        for (int i = 0; i < call.request.datasets_size(); ++i) {
            if (const wire::NewDataset& dataset = call.request.datasets(i);
                isStreamed(dataset) && !dataset.has_chunks())
                writeValues(m_plan.datasets[i], dataset.item_size(), file.offsets().at(i));
        }
    }

private:
    static bool isStreamed(const wire::NewDataset& dataset) {
        return dataset.role() != wire::NewDataset::DIMENSION && !dataset.has_texts();
    }

    /// The job's progress counts each value of the request once, when it is written.
    void stream(const PlannedDataset& planned, TileOrder order,
                const std::function<void(const Tile&)>& consume) {
        const bool counts =
            order == TileOrder::RowMajor && &planned - m_plan.datasets.data() < std::ssize(m_request.items);
        forEachTile(*planned.array, planned.slice.box, order, m_job, [&](const Tile& tile) {
            consume(tile);
            m_job.advance(counts ? 0 : -tile.block.count());
        });
    }

    /// Strings get one width, unless they are a NetCDF variable that is small enough to pass to libhdf5,
    /// which alone can write those of varying length.
    void prepareStrings(const PlannedDataset& planned, wire::NewDataset& dataset) {
        // NetCDF would take strings of one byte for the characters of longer ones.
        dataset.set_item_size(m_plan.isNetcdf ? 2 : 1);
        dataset.set_utf8(true);
        constexpr int64_t overhead = 64;
        int64_t bytes = 0;
        bool hasZero = false;
        std::mutex mutex;
        stream(planned, TileOrder::Unplaced, [&](const Tile& tile) {
            const std::scoped_lock lock(mutex);
            for (int64_t i = 0, count = tile.block.count(); i < count; ++i) {
                const std::string_view text = tile.block.stringAt(i);
                if (text.ends_with('\0'))
                    fail(ErrorKind::Unsupported,
                         "a string ends in a zero byte, which HDF5 would take for padding");
                dataset.set_utf8(dataset.utf8() && isUtf8(text));
                dataset.set_item_size(std::max(dataset.item_size(), std::ssize(text)));
                hasZero = hasZero || text.find('\0') != text.npos;
                bytes += std::ssize(text) + overhead;
            }
        });
        if (!planned.isVariable || !dataset.utf8() || hasZero || bytes > m_roomForTexts)
            return;
        m_roomForTexts -= bytes;
        wire::Values& texts = *dataset.mutable_texts();
        Turnstile readers;
        stream(planned, TileOrder::RowMajor, [&](const Tile& tile) {
            readers.pass(tile.number, m_job, [&] {
                for (int64_t i = 0, count = tile.block.count(); i < count; ++i)
                    texts.add_strings(std::string(tile.block.stringAt(i)));
            });
        });
    }

    wire::NewDataset datasetFor(const PlannedDataset& planned) {
        const Shape shape = planned.slice.shape();
        if (shape.size() > mostAxes)
            fail(ErrorKind::Unsupported, "rank {} is over HDF5's limit of {}", shape.size(), mostAxes);
        DType dtype = planned.array ? storedDType(planned.array->dtype) : DType::Float32;
        if (planned.isVariable && !cfUnitOf(dtype).empty())
            dtype = DType::Int64;
        wire::NewDataset dataset;
        dataset.set_name(planned.path);
        dataset.set_dtype(std::string(dtypeName(dtype)));
        dataset.set_item_size(dtypeSize(dtype));
        dataset.set_role(planned.role);
        dataset.mutable_shape()->Add(shape.begin(), shape.end());
        dataset.mutable_dimensions()->Add(planned.dimensions.begin(), planned.dimensions.end());
        if (planned.array)
            addExportedAttributes(planned, m_plan, dataset);
        if (dtype == DType::String)
            prepareStrings(planned, dataset);
        validateShape(shape, dataset.item_size());
        return dataset;
    }

    void writeValues(const PlannedDataset& planned, int64_t itemSize, int64_t offset) {
        const DType dtype = storedDType(planned.array->dtype);
        const auto append = [&](const Bytes& values) {
            m_out.overwrite(std::exchange(offset, offset + values.size()), values.text());
        };
        Turnstile writers;
        stream(planned, TileOrder::RowMajor, [&](const Tile& tile) {
            if (dtype == DType::String)
                return writers.pass(tile.number, m_job, [&] { writeStrings(tile.block, itemSize, append); });
            const Bytes values = widened(tile.block, dtype).data;
            writers.pass(tile.number, m_job, [&] { append(values); });
        });
    }

    void writeChunks(const PlannedDataset& planned, int64_t itemSize, ChunkWriter& chunks) {
        const DType dtype = storedDType(planned.array->dtype);
        const auto appendPadded = [&](Bytes strings) {
            for (const Bytes& chunk : chunks.cut(std::move(strings)))
                chunks.append(chunks.compress(chunk));
        };
        Turnstile cutters;
        Turnstile writers;
        stream(planned, TileOrder::RowMajor, [&](const Tile& tile) {
            if (dtype == DType::String)
                return writers.pass(tile.number, m_job,
                                    [&] { writeStrings(tile.block, itemSize, appendPadded); });
            const Bytes values = widened(tile.block, dtype).data;
            std::vector<Bytes> whole;
            cutters.pass(tile.number, m_job, [&] { whole = chunks.cut(values); });
            for (Bytes& chunk : whole)
                chunk = chunks.compress(chunk);
            writers.pass(tile.number, m_job, [&] {
                for (const Bytes& chunk : whole)
                    chunks.append(chunk);
            });
        });
    }

    const ExportRequest& m_request;
    ExportPlan m_plan;
    OutputFile& m_out;
    Job& m_job;
    int64_t m_roomForTexts = 32 * MiB;
};

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    FileWriter(request, out, job).write();
}

} // namespace
} // namespace tg::hdf5

namespace tg {

const Writer hdf5Writer{.extension = ".h5",
                        .description = "HDF5",
                        .holdsSeveral = true,
                        .write = hdf5::write,
                        .canCompress = true};

} // namespace tg
