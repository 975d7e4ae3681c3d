#include "app/arrow/parquet_cursor.h"

#include "app/arrow/leaves.h"

namespace tg::columnar {
namespace {

constexpr int64_t batchEntries = 4096;

template <typename Visit> int64_t withTypedReader(parquet::ColumnReader& reader, const Visit& visit) {
    // clang-format off
    switch (reader.type()) {
    case parquet::Type::BOOLEAN: return visit(static_cast<parquet::BoolReader&>(reader));
    case parquet::Type::INT32: return visit(static_cast<parquet::Int32Reader&>(reader));
    case parquet::Type::INT64: return visit(static_cast<parquet::Int64Reader&>(reader));
    case parquet::Type::INT96: return visit(static_cast<parquet::Int96Reader&>(reader));
    case parquet::Type::FLOAT: return visit(static_cast<parquet::FloatReader&>(reader));
    case parquet::Type::DOUBLE: return visit(static_cast<parquet::DoubleReader&>(reader));
    case parquet::Type::BYTE_ARRAY: return visit(static_cast<parquet::ByteArrayReader&>(reader));
    default: return visit(static_cast<parquet::FixedLenByteArrayReader&>(reader));
    }
    // clang-format on
}

/// How many of the levels at the start equal `wanted`.
int64_t lengthOfRun(const int16_t* levels, int64_t most, int16_t wanted) {
    constexpr int stride = 32; // The compiler turns each stride into a few vector instructions.
    int64_t length = 0;
    for (; length + stride <= most && levels[length] == wanted; length += stride) {
        int16_t differences = 0;
        for (int i = 0; i < stride; ++i)
            differences = static_cast<int16_t>(differences | (levels[length + i] ^ wanted));
        if (differences != 0)
            break;
    }
    while (length < most && levels[length] == wanted)
        ++length;
    return length;
}

int64_t ticksOf(const parquet::Int96& time, DType dtype) {
    constexpr int64_t julianDayOf1970 = 2'440'588;
    int64_t nanoseconds = 0;
    std::memcpy(&nanoseconds, time.value.data(), sizeof nanoseconds);
    const int64_t days = static_cast<int32_t>(time.value[2]) - julianDayOf1970;
    if (dtype == timeType(DType::DateTime, "us")) // Spark's own arithmetic wraps, and so this does.
        return static_cast<int64_t>(static_cast<uint64_t>(days) * 86'400'000'000 + nanoseconds / 1000);
    int64_t ticks = 0;
    if (__builtin_mul_overflow(days, 86'400'000'000'000, &ticks) ||
        __builtin_add_overflow(ticks, nanoseconds, &ticks))
        fail(ErrorKind::Unsupported,
             "a time lies outside the years 1678 to 2261, which nanoseconds can count");
    return ticks;
}

} // namespace

ParquetCursor::ParquetCursor(const ColumnChunk& chunk, const Column& column, PageMap& map)
    : m_chunk(chunk), m_column(column), m_map(map), m_stream(std::make_shared<ChunkStream>(chunk)),
      m_definitions(batchEntries), m_repetitions(batchEntries),
      m_values(batchEntries * sizeof(parquet::ByteArray) / sizeof(int64_t)) {
    int16_t level = chunk.descriptor->max_definition_level();
    for (const auto* node = chunk.descriptor->schema_node().get(); node->parent(); node = node->parent()) {
        if (node->is_repeated())
            m_itemLevels.insert(m_itemLevels.begin(), level);
        if (!node->is_required())
            --level;
    }
    auto pages = pageReaderOf(chunk, m_stream, &m_pool);
    pages->set_data_page_filter([this](const parquet::DataPageStats& page) { return passesOver(page); });
    m_reader = parquet::ColumnReader::Make(chunk.descriptor, std::move(pages), &m_pool);
}

int64_t ParquetCursor::memoryBytes() const {
    const bool isPageInPool = m_chunk.codec != parquet::Compression::UNCOMPRESSED;
    return m_pool.bytes_allocated() + (isPageInPool ? 0 : m_pageBytes) + 128 * KiB;
}

std::optional<int64_t> ParquetCursor::rowAfter(const PageMap::Page& page, int64_t entries) const {
    if (m_itemLevels.empty())
        return page.firstRow + entries;
    // The count of rows in a version 2 header would serve too, but writers have got it wrong.
    if (m_valuesInRow > 0 && !m_map.isFromIndex)
        return (page.firstEntry + entries + m_valuesInRow - 1) / m_valuesInRow;
    return std::nullopt;
}

bool ParquetCursor::passesOver(const parquet::DataPageStats& page) {
    const PageMap::Page here{m_stream->pageOffset(), m_row, m_entry};
    std::vector<PageMap::Page>& pages = m_map.pages;
    if (!m_map.isFromIndex && (pages.empty() || here.offset > pages.back().offset))
        pages.push_back(here);
    if (m_target > m_row) {
        m_chunk.loadIndex(m_map);
        if (const PageMap::Page& best = m_map.pageOf(*m_target); best.offset > here.offset) {
            m_row = best.firstRow;
            m_entry = best.firstEntry;
            m_stream->passBody(best.offset);
            return true;
        }
    }
    const std::optional<int64_t> next = rowAfter(here, page.num_values);
    if (m_map.isFromIndex) {
        const auto after = std::ranges::upper_bound(pages, here.offset, {}, &PageMap::Page::offset);
        const bool isListed = std::prev(after)->offset == here.offset;
        const int64_t end = after == pages.end() ? m_chunk.rows : after->firstRow;
        if (isListed && (std::prev(after)->firstRow != m_row || next > end))
            failDamaged("its page index disagrees with its pages");
    }
    m_entry += page.num_values;
    if (page.num_values == 0 || (m_target && next && *next <= *m_target)) {
        m_row = page.num_values == 0 ? m_row : *next;
        m_stream->passBody();
        return true;
    }
    m_page = here;
    m_leftInPage = m_pageEntries = page.num_values;
    return false;
}

void ParquetCursor::restartAt(const PageMap::Page& page) {
    const int64_t left = std::exchange(m_leftInPage, 0);
    if (withTypedReader(*m_reader, [&](auto& reader) { return reader.Skip(left); }) != left)
        failDamaged("a page has fewer values than it states");
    m_taken = m_decoded = 0;
    m_row = page.firstRow;
    m_entry = page.firstEntry;
    m_stream->moveTo(page.offset);
}

void ParquetCursor::seek(int64_t row) {
    m_target = row;
    if (row != m_row && m_pageEntries > 0) {
        m_chunk.loadIndex(m_map);
        const PageMap::Page best = m_map.pageOf(row);
        if (row < m_row || best.offset > m_page.offset ||
            rowAfter(m_page, m_pageEntries).value_or(INT64_MAX) <= row)
            restartAt(best);
    }
    advanceTo(row, nullptr);
    m_target.reset();
}

bool ParquetCursor::refill() {
    const bool beginsPage = m_leftInPage == 0;
    if (!m_reader->HasNext())
        return false;
    if (beginsPage)
        m_pageBytes = m_stream->position() - m_page.offset;
    m_taken = m_valuesTaken = 0;
    m_decoded = withTypedReader(*m_reader, [&]<typename Reader>(Reader& reader) {
        return reader.ReadBatch(batchEntries, m_definitions.data(), m_repetitions.data(),
                                reinterpret_cast<typename Reader::T*>(m_values.data()), &m_valuesDecoded);
    });
    if (m_decoded <= 0)
        failDamaged("a page has fewer values than it states");
    m_leftInPage -= m_decoded;
    return true;
}

void ParquetCursor::takeValues(int64_t count, RunBuilder* builder) {
    const int64_t first = std::exchange(m_valuesTaken, m_valuesTaken + count);
    if (m_valuesTaken > m_valuesDecoded)
        failDamaged("a page has fewer values than it states");
    if (!builder)
        return;
    builder->mark(builder->depth(), true, count);
    if (builder->skipsValues())
        return;
    const auto each = [&]<typename T>(T) {
        return std::span(reinterpret_cast<const T*>(m_values.data()) + first, count);
    };
    const auto text = [](const uint8_t* bytes, size_t size) {
        return std::string_view(reinterpret_cast<const char*>(bytes), size);
    };
    switch (const parquet::Type::type type = m_chunk.descriptor->physical_type()) {
    case parquet::Type::BYTE_ARRAY:
        for (const parquet::ByteArray& value : each(parquet::ByteArray()))
            builder->addBytes(text(value.ptr, value.len));
        break;
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
        for (const parquet::FixedLenByteArray& value : each(parquet::FixedLenByteArray()))
            builder->addBytes(text(value.ptr, m_chunk.descriptor->type_length()));
        break;
    case parquet::Type::INT96:
        for (const parquet::Int96& value : each(parquet::Int96())) {
            const int64_t ticks = ticksOf(value, m_column.dtype);
            builder->addNumbers(&ticks, 1, sizeof ticks);
        }
        break;
    default:
        const int width = parquet::GetTypeByteSize(type);
        builder->addNumbers(reinterpret_cast<const char*>(m_values.data()) + first * width, count, width);
    }
}

void ParquetCursor::takeFlat(int64_t entries, RunBuilder* builder) {
    const int16_t whole = m_chunk.descriptor->max_definition_level();
    m_row += entries;
    for (const int64_t end = m_taken + entries; m_taken < end;) {
        const int64_t present = m_valuesDecoded == m_decoded
                                    ? end - m_taken
                                    : lengthOfRun(m_definitions.data() + m_taken, end - m_taken, whole);
        takeValues(present, builder);
        m_taken += present;
        int64_t missing = 0;
        for (; m_taken < end && m_definitions[m_taken] != whole; ++m_taken)
            ++missing;
        if (builder) {
            builder->mark(0, false, missing);
            builder->addBlanks(missing);
        }
    }
}

void ParquetCursor::takeNested(int64_t row, RunBuilder* builder) {
    const int16_t whole = m_chunk.descriptor->max_definition_level();
    const auto depth = static_cast<int16_t>(m_itemLevels.size());
    while (m_taken < m_decoded) {
        const int16_t definition = m_definitions[m_taken];
        int64_t level = m_repetitions[m_taken];
        if (level == 0 && m_row == row)
            return;
        if (level < 0 || level > depth || (level > 0 && definition < m_itemLevels[level - 1]))
            failDamaged("its lists do not nest");
        m_row += level == 0 ? 1 : 0;
        ++m_taken;
        for (; level < depth; ++level) {
            if (builder)
                builder->addList(level, definition >= m_itemLevels[level] - 1);
            if (definition < m_itemLevels[level])
                break;
        }
        if (definition == whole) {
            int64_t more = lengthOfRun(m_repetitions.data() + m_taken, m_decoded - m_taken, depth);
            if (m_valuesDecoded != m_decoded)
                more = lengthOfRun(m_definitions.data() + m_taken, more, whole);
            takeValues(1 + more, builder);
            m_taken += more;
        } else if (level == depth && builder) {
            builder->mark(depth, false, 1);
            builder->addBlanks(1);
        }
    }
}

void ParquetCursor::advanceTo(int64_t row, RunBuilder* builder) {
    const bool isFlat = m_itemLevels.empty();
    while (!isFlat || m_row < row) {
        if (m_taken == m_decoded && !refill())
            break;
        if (isFlat) {
            takeFlat(std::min(row - m_row, m_decoded - m_taken), builder);
        } else {
            takeNested(row, builder);
            if (m_taken < m_decoded)
                break;
        }
    }
    if (m_row != row)
        failDamaged(fmt::format("a column ends after {} of its row group's {} rows", m_row, m_chunk.rows));
}

Run ParquetCursor::read(const Request& request) {
    const bool isEven = request.valuesInRow > 0 && m_chunk.entries % request.valuesInRow == 0 &&
                        m_chunk.entries / request.valuesInRow == m_chunk.rows;
    m_valuesInRow = isEven ? request.valuesInRow : 0;
    seek(request.first);
    RunBuilder builder(m_column, request.skipsValues);
    advanceTo(request.first + request.rows, &builder);
    if (m_row == m_chunk.rows && m_taken < m_decoded)
        failDamaged(fmt::format("a column has more than its row group's {} rows", m_chunk.rows));
    return builder.finish();
}

} // namespace tg::columnar
