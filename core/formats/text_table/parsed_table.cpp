#include "core/formats/text_table/parsed_table.h"

#include "core/formats/support/table_listing.h"
#include "core/work/runtime.h"

namespace tg::text_table {
namespace {

AxisCuts cutsOfRows(const std::vector<TextBlock>& blocks) {
    std::vector<int64_t> bounds{0};
    for (const TextBlock& block : blocks)
        bounds.push_back(bounds.back() + block.rows);
    return blocks.empty() ? AxisCuts::every(1, 0) : AxisCuts::at(std::move(bounds));
}

/// Calls `visit` with a value of the type that stores one of the dtypes that numbers in text have.
template <typename Visitor> void visitParsedType(DType dtype, Visitor visit) {
    if (dtype == DType::Int64)
        visit(int64_t{});
    else if (dtype == DType::UInt64)
        visit(uint64_t{});
    else if (dtype == DType::Float64)
        visit(double{});
    else if (dtype == DType::Complex128)
        visit(std::complex<double>{});
    else
        visit(uint8_t{});
}

void placeColumn(const Block& column, Block& matrix, int64_t position, int64_t width) {
    visitParsedType(column.dtype, [&]<typename From>(From) {
        visitParsedType(matrix.dtype, [&]<typename To>(To) {
            if constexpr (isComplex<To> || !isComplex<From>) {
                To* out = matrix.writable<To>().data();
                for (const From value : column.values<From>()) {
                    out[position] = static_cast<To>(value);
                    position += width;
                }
            }
        });
    });
}

} // namespace

Listing listingWithNotes(std::string format, int64_t rows, std::vector<Array> columns) {
    constexpr size_t mostNotes = 20;
    Listing listing = tableListing(std::move(format), rows, std::move(columns));
    std::vector<std::string>& notes = listing.derived.front().notes;
    for (const Array& column : listing.arrays) {
        if (!column.notes.empty() && notes.size() < mostNotes)
            notes.push_back(fmt::format("column {}: {}", inQuotes(column.name), column.notes.front()));
    }
    return listing;
}

void failAsChanged() {
    fail(ErrorKind::Changed, "the file changed while it was open; open it again");
}

ParsedTable::ParsedTable(ByteSourcePtr text, std::vector<TextBlock> blocks, std::vector<ColumnType> types,
                         Parser parser)
    : m_text(std::move(text)), m_blocks(std::move(blocks)), m_types(std::move(types)),
      m_parser(std::move(parser)), m_cuts(cutsOfRows(m_blocks)), m_stored(m_blocks.size()) {}

Bytes ParsedTable::Stored::read(int64_t offset, int64_t length) const {
    return spilled.file ? spilled.read(offset, length) : bytes.part(offset, length);
}

Bytes ParsedTable::parse(int64_t block, Job& job) const {
    const TextBlock& place = m_blocks[block];
    const Bytes text = readPadded(*m_text, place.offset, place.bytes, job);
    std::vector<ColumnPacker> packers(m_types.begin(), m_types.end());
    // A sparse file has far fewer values than rows times columns.
    for (size_t i = 0; i < packers.size() && place.rows * std::ssize(packers) <= place.bytes; ++i)
        packers[i].reserve(place.rows);
    try {
        if (text.size() != place.bytes || m_parser(text.text(), packers) != place.rows)
            failAsChanged();
    } catch (const LineError&) {
        failAsChanged();
    }
    return ColumnPacker::pack(packers);
}

ParsedTable::Stored ParsedTable::stored(int64_t block, bool mayBeSpilled, Job& job) const {
    const auto known = [&] {
        const std::scoped_lock lock(m_mutex);
        return m_stored[block];
    };
    if (Stored before = known(); before.spilled.file)
        return before;
    Runtime& runtime = job.runtime();
    const int64_t working = 4 * m_blocks[block].bytes;
    const Block cached = runtime.cache().get({m_cacheOwner, block}, working, job, [&] {
        if (known().spilled.file)
            return Block{};
        const Bytes parsed = parse(block, job);
        const int64_t used = runtime.cache().usedBytes() + working * runtime.decoders().threads();
        const bool isCrowded = known().wasParsed || used > runtime.memoryBudget() / 2;
        SpillFile::Place place;
        if (mayBeSpilled && isCrowded && job.priority() == Priority::Background)
            place = SpillFile::put(parsed);
        const std::scoped_lock lock(m_mutex);
        m_stored[block] = {{}, place, true};
        return place.file ? Block{} : Block{DType::UInt8, {parsed.size()}, parsed};
    });
    return cached.data.size() > 0 ? Stored{cached.data} : known();
}

std::vector<PackedColumn> ParsedTable::packed(int64_t block, int64_t first, int64_t count, Job& job) const {
    // Whoever takes most of the columns at once does not come back for the others.
    const Stored whole = stored(block, 2 * count <= std::ssize(m_types), job);
    std::vector<int64_t> bounds(count + 1);
    std::memcpy(bounds.data(), whole.read(8 * first, 8 * (count + 1)).data(), 8 * bounds.size());
    const Bytes bytes = whole.read(bounds.front(), bounds.back() - bounds.front());
    std::vector<PackedColumn> columns;
    columns.reserve(count);
    for (int64_t i = 0; i < count; ++i)
        columns.emplace_back(bytes.part(bounds[i] - bounds.front(), bounds[i + 1] - bounds[i]),
                             m_types[first + i], m_blocks[block].rows);
    return columns;
}

Array ParsedTable::arrayOfBlocks(DType dtype, const Shape& rowShape, BlockReader read) const {
    Array array{.dtype = dtype, .shape = {rows()}};
    Chunked layout{{m_cuts}};
    layout.remote = m_text->hints().remote;
    for (const int64_t length : rowShape) {
        array.shape.push_back(length);
        layout.grid.push_back(AxisCuts::every(length, length));
    }
    const int64_t rowBytes = elementCount(rowShape) * (dtype == DType::String ? 8 : dtypeSize(dtype));
    layout.chunkAt = [self = shared_from_this(), rowBytes, read = std::move(read)](const Index& at,
                                                                                   Job&) -> Chunk {
        // The text counts too, as it may have to be parsed.
        const TextBlock& block = self->m_blocks[at[0]];
        return EncodedChunk{block.rows * rowBytes + block.bytes,
                            [self, read, number = at[0]](Job& job) { return read(number, job); }};
    };
    array.layout = std::move(layout);
    return array;
}

std::vector<Block> ParsedTable::items(int64_t column, const Range& range, Job& job) const {
    std::vector<Block> all;
    const AxisCuts touched = m_cuts.seenThrough(range);
    for (int64_t part = 0; range.count > 0 && part < touched.parts(); ++part) {
        job.checkCancelled();
        const int64_t row = range.at(touched.begin(part));
        const int64_t block = m_cuts.partOf(row);
        std::ranges::move(packed(block, column, 1, job)[0].items(row - m_cuts.begin(block), range.step,
                                                                 touched.end(part) - touched.begin(part)),
                          std::back_inserter(all));
    }
    return all;
}

Array ParsedTable::column(int64_t number, std::string name) const {
    const ColumnType& type = m_types[number];
    const Shape rowShape = type.isRagged ? Shape() : type.cellShape;
    Array array = arrayOfBlocks(type.dtype, rowShape, [this, number](int64_t block, Job& job) {
        return packed(block, number, 1, job)[0].values();
    });
    if (type.isRagged)
        array.layout = Items{[self = shared_from_this(), number](const Range& range, Job& job) {
            return self->items(number, range, job);
        }};
    if (type.hasMissing) {
        Array marks = arrayOfBlocks(DType::Bool, rowShape, [this, number](int64_t block, Job& job) {
            return packed(block, number, 1, job)[0].validity();
        });
        marks.name = name;
        array.validity = std::make_shared<const Array>(std::move(marks));
    }
    array.name = std::move(name);
    return array;
}

Array ParsedTable::matrix(int64_t first, int64_t count, DType dtype, const Shape& rowShape) const {
    const auto joined = [&](DType result, Block (PackedColumn::*part)() const) {
        return arrayOfBlocks(result, rowShape, [=, this](int64_t block, Job& job) {
            Shape shape = rowShape;
            shape.insert(shape.begin(), m_blocks[block].rows);
            Block values = Block::allocate(result, std::move(shape));
            for (int64_t position = 0; const PackedColumn& column : packed(block, first, count, job))
                placeColumn((column.*part)(), values, position++, count);
            return values;
        });
    };
    Array array = joined(dtype, &PackedColumn::values);
    if (std::ranges::any_of(std::span(m_types).subspan(first, count), &ColumnType::hasMissing))
        array.validity = std::make_shared<const Array>(joined(DType::Bool, &PackedColumn::validity));
    return array;
}

} // namespace tg::text_table
