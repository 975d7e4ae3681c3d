#include "core/array/convert.h"
#include "core/engine/tiles.h"
#include "core/formats/hpt/hpt.h"
#include "core/io/codecs/deflate.h"
#include "core/text/json_text.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg {
namespace {

/// A chunk holds whole rows, so a longer row than this is streamed uncompressed.
constexpr int64_t longestCompressedRow = 8 * MiB;

DType storedType(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Float && dtypeSize(dtype) == 1 ? DType::Float32 : dtype;
}

Bytes storedValues(const Tile& tile) {
    return widened(tile.block, storedType(tile.block.dtype)).data;
}

/// Writes one tensor's chunks, and gives their records for the header.
class ChunkWriter {
public:
    ChunkWriter(const ExportItem& item, int64_t rowBytes, OutputFile& out)
        : m_item(item), m_rowBytes(rowBytes), m_out(out) {}

    void writeCompressed(Job& job) {
        const int64_t chunkBytes = std::max<int64_t>(1, (MiB - 1) / m_rowBytes) * m_rowBytes;
        std::string pending;
        Turnstile cutters;
        Turnstile writers;
        forEachTile(*m_item.array, m_item.slice.box, TileOrder::RowMajor, job, [&](const Tile& tile) {
            const Bytes values = storedValues(tile);
            std::string mine;
            cutters.pass(tile.number, job, [&] {
                pending += values.text();
                if (const size_t whole = pending.size() / chunkBytes * chunkBytes; whole > 0) {
                    mine = std::exchange(pending, pending.substr(whole));
                    mine.resize(whole);
                }
            });
            std::vector<Bytes> packed;
            for (size_t at = 0; at < mine.size(); at += chunkBytes)
                packed.push_back(gzipWhole(std::string_view(mine).substr(at, chunkBytes)));
            writers.pass(tile.number, job, [&] {
                for (const Bytes& chunk : packed)
                    append(chunk, chunkBytes);
            });
        });
        if (!pending.empty())
            append(gzipWhole(pending), std::ssize(pending));
    }

    void writePlain(Job& job) {
        const int64_t begin = m_out.position();
        streamInOrder(*m_item.array, m_item.slice.box, job, storedValues,
                      [&](std::string_view bytes) { m_out.write(bytes); });
        for (int64_t offset = begin; offset < m_out.position(); offset += m_rowBytes)
            record(offset, m_rowBytes, m_rowBytes);
    }

    std::string indices() const { return fmt::format("[{}]", fmt::join(m_records, ", ")); }

private:
    void append(const Bytes& stored, int64_t rawBytes) {
        record(m_out.position(), stored.size(), rawBytes);
        m_out.write(stored.text());
    }

    void record(int64_t offset, int64_t storedBytes, int64_t rawBytes) {
        m_records.push_back(formatIndex({m_rows, offset, storedBytes, rawBytes}));
        m_rows += rawBytes / m_rowBytes;
    }

    const ExportItem& m_item;
    int64_t m_rowBytes;
    OutputFile& m_out;
    int64_t m_rows = 0;
    std::vector<std::string> m_records;
};

/// Gives the tensor's entry in the header.
std::string writeTensor(const ExportItem& item, OutputFile& out, Job& job) {
    if (!isUtf8(item.name))
        fail(ErrorKind::Usage, "Hpt does not allow the name {}; give the array another", inQuotes(item.name));
    const DType dtype = storedType(item.array->dtype);
    const auto* type = std::ranges::find(hptTypes, dtype, &HptType::dtype);
    if (type == hptTypes.end())
        fail(ErrorKind::Unsupported, "{}: Hpt has no type that holds {} values", item.array->place(),
             dtypeName(dtype));
    Shape shape = item.slice.shape();
    if (shape.empty())
        shape = {1}; // As Hpt itself stores a scalar.
    if (elementCount(shape) == 0)
        fail(ErrorKind::Unsupported, "{}: Hpt cannot load an empty tensor, and the shape is {}",
             item.array->place(), formatShape(shape));

    const int64_t begin = out.position();
    const int64_t rowBytes = shape.back() * dtypeSize(dtype);
    const bool compresses = rowBytes <= longestCompressedRow;
    ChunkWriter chunks(item, rowBytes, out);
    if (compresses)
        chunks.writeCompressed(job);
    else
        chunks.writePlain(job);
    // Loaders after 0.1.3 demand "sizeof". An unpadded "begin" tells our reader that names are escaped.
    return fmt::format(R"({0}:{{"begin":{1},"name":{0},"shape":{2},"strides":{3},"size":{4},"dtype":"{5}",)"
                       R"("sizeof":{6},"compress_algo":"{7}","endian":"Native","indices":{8}}})",
                       jsonString(item.name), begin, formatIndex(shape), formatIndex(rowMajorStrides(shape)),
                       elementCount(shape), type->name, dtypeSize(dtype),
                       compresses ? "Gzip" : "NoCompression", chunks.indices());
}

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    out.write(fmt::format("{}{:{}}", hptMagic, 0, hptOffsetDigits));
    std::vector<std::string> entries(request.items.size());
    std::ranges::transform(request.items, entries.begin(),
                           [&](const ExportItem& item) { return writeTensor(item, out, job); });
    out.overwrite(std::ssize(hptMagic), fmt::format("{:{}}", out.position(), hptOffsetDigits));
    out.write(fmt::format("{{{}}}", fmt::join(entries, ",")));
}

} // namespace

const Writer hptWriter{".hpt", "Hpt tensors", true, write};

} // namespace tg
