#include "core/formats/tiff/segments.h"
#include "core/formats/tiff/series.h"
#include "core/io/codecs/codecs.h"
#include "core/work/job.h"

#include <numeric>

namespace tg::tiff {
namespace {

/// How many pages further a step along each axis leads. It is 0 for the axes of a page.
Shape pageSteps(const Shape& shape, const AxisPlaces& places) {
    Shape steps(shape.size());
    int64_t pages = 1;
    for (size_t axis = shape.size(); axis-- > 0;) {
        if (std::ranges::count(places, std::optional(axis)) == 0)
            steps[axis] = std::exchange(pages, pages * shape[axis]);
    }
    return steps;
}

/// The bytes from one page's pixels to the next's, if all lie in one piece and at even distances.
std::optional<int64_t> evenDistance(const Series& series) {
    const std::vector<const Page*>& pages = series.pages;
    if (!std::ranges::all_of(pages, [](const Page* page) { return page->start.has_value(); }))
        return std::nullopt;
    const int64_t distance = pages.size() > 1 ? *pages[1]->start - *pages[0]->start : series.format().bytes();
    const auto isUneven = [&](const Page* a, const Page* b) { return *b->start - *a->start != distance; };
    return std::ranges::adjacent_find(pages, isUneven) == pages.end() ? std::optional(distance)
                                                                      : std::nullopt;
}

/// 0 if the dtype does not hold `value`.
Block fillValue(DType dtype, double value) {
    Block fill = Block::allocate(dtype, {});
    std::ranges::fill(fill.data.writable(), 0);
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_arithmetic_v<T>) {
            using Limits = std::numeric_limits<T>;
            if (dtype != DType::Bool &&
                (std::is_floating_point_v<T> || (value >= static_cast<double>(Limits::min()) &&
                                                 value < static_cast<double>(Limits::max()) + 1)))
                fill.writable<T>()[0] = static_cast<T>(value);
        }
    });
    return fill;
}

/// A segment, or the rows that a chunk takes of one that is not compressed.
struct Piece {
    int64_t number = 0;
    /// 0 if it is not stored.
    int64_t offset = 0;
    int64_t bytes = 0;
    /// Of the chunk's rows, in each layer of its depth.
    int64_t rows = 0;
    StoredSegment segment;
};

/// Reads a series in chunks, each of which is one tile or a band of strips.
struct ChunkReader {
    File file;
    PageFormat format;
    AxisPlaces places;
    Shape steps;
    std::vector<SegmentLists> pages;
    Block fill;
    PageShape chunk = chunkShape();

    PageShape chunkShape() const {
        PageShape shape = format.segment;
        if (!format.isTiled) {
            const int64_t rows = std::clamp<int64_t>(256 * KiB / format.rowBytes(), 1, 4096);
            shape[Rows] =
                format.codec() == Codec::None ? rows : std::max<int64_t>(1, rows / shape[Rows]) * shape[Rows];
        }
        return shape;
    }

    std::vector<Piece> piecesOf(const SegmentLists& lists, const PageShape& origin, const PageShape& size,
                                Job& job) const {
        int64_t first = 0;
        for (const PageAxis axis : {Planes, Depth, Rows, Columns})
            first = first * format.segmentsAlong(axis) + origin[axis] / format.segment[axis];
        const int64_t height = format.segment[Rows];
        const int64_t end = origin[Rows] + size[Rows];
        const int64_t count = divideUp(end, height) - origin[Rows] / height;
        DirectoryReader reader(file, job);
        if (lists.offsets.count == 0)
            fail(ErrorKind::Damaged, "it is damaged: the page does not say where its pixels lie");
        const std::vector<int64_t> offsets = reader.integers(lists.offsets, first, count);
        // Some writers omit the size of an only strip, or of strips that are not compressed.
        const bool isAlone = format.segmentCount() == 1;
        const bool isPacked = format.codec() != Codec::None;
        const bool hasSizes =
            isAlone ? reader.integer(lists.byteCounts, 0) > 0 : isPacked || lists.byteCounts.count > 0;
        const std::vector<int64_t> sizes =
            hasSizes ? reader.integers(lists.byteCounts, first, count) : Shape();
        std::vector<Piece> pieces;
        for (int64_t i = 0, row = origin[Rows]; i < count; row += pieces[i++].rows) {
            const int64_t skipped = row % height;
            const int64_t rows = std::min(height - skipped, end - row);
            const int64_t usedRows = (size[Depth] - 1) * height + rows;
            Piece& piece = pieces.emplace_back(Piece{first + i, offsets[i], 0, rows});
            piece.segment = {{},
                             format.isTiled ? format.segment[Depth] * height : rows,
                             usedRows,
                             !format.isTiled && row + rows == format.shape[Rows]};
            if (hasSizes && (offsets[i] == 0) != (sizes[i] == 0))
                fail(ErrorKind::Damaged, "it is damaged: {} has no place, or no size", nameOf(piece));
            if (offsets[i] == 0)
                continue;
            if (isPacked) {
                const int64_t plainBytes = piece.segment.rows * format.rowBytes();
                requireChunkLimit(plainBytes);
                piece.bytes =
                    std::min({hasSizes ? sizes[i] : std::max<int64_t>(1, file.bytes->size(job) - offsets[i]),
                              16 * plainBytes + MiB, limits::chunkBytes});
            } else {
                piece.offset = checkedAdd(piece.offset, skipped * format.rowBytes());
                piece.bytes = usedRows * format.rowBytes();
                if (hasSizes && sizes[i] < skipped * format.rowBytes() + piece.bytes)
                    fail(ErrorKind::Damaged, "it is damaged: {} has only {} bytes", nameOf(piece), sizes[i]);
            }
            if (piece.bytes > file.bytes->sizeBound() - piece.offset)
                file.bytes->require(piece.offset, piece.bytes, nameOf(piece));
        }
        return pieces;
    }

    std::string nameOf(const Piece& piece) const {
        return fmt::format("{} {}", format.isTiled ? "tile" : "strip", piece.number);
    }

    /// With one read if they lie close together, as they usually do.
    void fetch(std::vector<Piece>& pieces, Job& job) const {
        int64_t begin = INT64_MAX;
        int64_t end = 0;
        int64_t bytes = 0;
        for (const Piece& piece : pieces) {
            begin = std::min(begin, piece.offset == 0 ? begin : piece.offset);
            end = std::max(end, piece.offset + piece.bytes);
            bytes += piece.bytes;
        }
        const bool areClose = end - begin <= 2 * bytes + 64 * KiB;
        const Bytes all = areClose ? file.bytes->fetch(begin, end - begin, job) : Bytes();
        for (Piece& piece : pieces) {
            if (piece.offset != 0)
                piece.segment.bytes = areClose ? all.part(piece.offset - begin, piece.bytes)
                                               : file.bytes->fetch(piece.offset, piece.bytes, job);
        }
    }

    Block decode(std::vector<Piece> pieces, const Field& jpegTables, const PageShape& size, Job& job) const {
        const std::string tables =
            format.codec() == Codec::Jpeg ? DirectoryReader(file, job).bytes(jpegTables) : "";
        fetch(pieces, job);
        // Before any memory is taken for the values, since this shows whether the stated size is true.
        for (Piece& piece : pieces) {
            job.checkCancelled();
            piece.segment.jpegTables = tables;
            if (piece.offset != 0)
                piece.segment.bytes =
                    within(nameOf(piece), [&] { return decompress(format, piece.segment); });
        }
        Shape shape(steps.size(), 1);
        for (size_t axis = 0; axis < places.size(); ++axis) {
            if (places[axis])
                shape[*places[axis]] = size[axis];
        }
        Block block = Block::allocate(fill.dtype, shape);
        const int64_t rowBytes = size[Columns] * size[Samples] * fill.data.size();
        uint8_t* out = block.data.writable().data();
        for (const Piece& piece : pieces) {
            for (int64_t i = 0; i < size[Depth] * piece.rows; ++i, out += rowBytes) {
                const int64_t row = i / piece.rows * format.segment[Rows] + i % piece.rows;
                if (piece.offset != 0)
                    unpackRow(format, file.order, piece.segment.bytes.data() + row * format.rowBytes(),
                              {out, static_cast<size_t>(rowBytes)});
                for (int64_t at = 0; piece.offset == 0 && at < rowBytes; at += fill.data.size())
                    std::copy_n(fill.data.data(), fill.data.size(), out + at);
            }
        }
        return block;
    }
};

Chunked chunkedLayout(const std::shared_ptr<const ChunkReader>& reader, const Shape& shape) {
    Chunked layout{rowMajorGrid(shape, 1)};
    for (size_t axis = 0; axis < reader->places.size(); ++axis) {
        if (const std::optional<size_t> place = reader->places[axis])
            layout.grid[*place] = AxisCuts::every(reader->chunk[axis], shape[*place]);
    }
    layout.remote = reader->file.bytes->hints().remote;
    const bool isSmall = elementCount(shape) * reader->fill.data.size() <= 8 * MiB;
    layout.chunkAt = [reader, isSmall, parts = gridShape(layout.grid)](const Index& at, Job& job) -> Chunk {
        const SegmentLists& lists =
            reader->pages[std::inner_product(at.begin(), at.end(), reader->steps.begin(), int64_t{0})];
        PageShape origin{};
        PageShape size{};
        for (size_t axis = 0; axis < origin.size(); ++axis) {
            origin[axis] = reader->places[axis] ? at[*reader->places[axis]] * reader->chunk[axis] : 0;
            size[axis] = std::min(reader->chunk[axis], reader->format.shape[axis] - origin[axis]);
        }
        const std::vector<Piece> pieces = reader->piecesOf(lists, origin, size, job);
        // The checksum of a zip or gzip around the file counts as it does for a Strided array.
        const bool isLast =
            std::ranges::equal(at, parts, [](int64_t i, int64_t count) { return i + 1 == count; });
        if (isLast && job.priority() == Priority::Background)
            reader->file.bytes->verify(job);
        if (std::ranges::count(pieces, 0, &Piece::offset) == std::ssize(pieces))
            return AbsentChunk{reader->fill};
        return EncodedChunk{elementCount({size.begin(), size.end()}) * reader->fill.data.size(),
                            [=, tables = lists.jpegTables](Job& decoder) {
                                Block values = reader->decode(pieces, tables, size, decoder);
                                if (isSmall || reader->file.bytes->hints().revocable)
                                    reader->file.bytes->verifyPart(decoder);
                                return values;
                            }};
    };
    return layout;
}

} // namespace

void setLayout(Array& array, const Series& series, const File& file, double noData) {
    const PageFormat& format = series.format();
    const int64_t itemSize = dtypeSize(array.dtype);
    if (elementCount(array.shape) == 0) {
        array.layout = Strided{file.bytes, 0, Shape(array.shape.size()), itemSize};
        return;
    }
    const AxisPlaces places = placesOfAxes(format, array.shape).value();
    Shape steps = pageSteps(array.shape, places);
    if (const std::optional<int64_t> distance = evenDistance(series)) {
        const int64_t start = *series.pages[0]->start;
        if (series.isRun)
            file.bytes->require(start, elementCount(array.shape) * itemSize, "the stack");
        const Shape inPage = rowMajorStrides({format.shape.begin(), format.shape.end()}, itemSize);
        for (int64_t& step : steps)
            step = checkedMultiply(step, *distance);
        for (size_t axis = 0; axis < places.size(); ++axis) {
            if (places[axis])
                steps[*places[axis]] = inPage[axis];
        }
        array.layout = Strided{file.bytes, start, steps, itemSize,
                               file.order == std::endian::big ? Encoding::BigEndian : Encoding::LittleEndian};
        array.header.emplace_back("data offset", start);
        return;
    }
    std::vector<SegmentLists> lists;
    std::ranges::transform(series.pages, std::back_inserter(lists), &Page::lists);
    array.layout =
        chunkedLayout(std::make_shared<const ChunkReader>(ChunkReader{
                          file, format, places, steps, std::move(lists), fillValue(array.dtype, noData)}),
                      array.shape);
}

} // namespace tg::tiff
