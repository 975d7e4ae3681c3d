#include "app/arrow/leaves.h"
#include "app/arrow/parquet_cursor.h"
#include "app/arrow/parquet_lists.h"

#include <arrow/util/compression.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/file_reader.h>

#include <map>

namespace tg::columnar {
namespace {

bool isByDictionary(parquet::Encoding::type encoding) {
    return encoding == parquet::Encoding::PLAIN_DICTIONARY || encoding == parquet::Encoding::RLE_DICTIONARY;
}

/// The definition level below which a row is null.
int16_t levelOfRows(const parquet::ColumnDescriptor& descriptor) {
    int16_t level = 0;
    for (const auto* node = descriptor.schema_node().get(); node->parent(); node = node->parent())
        level =
            node->is_repeated() ? int16_t{0} : static_cast<int16_t>(level + (node->is_optional() ? 1 : 0));
    return level;
}

/// Adds what a chunk's statistics say of nulls.
void notePresence(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& descriptor,
                  Column& column) {
    const int16_t whole = descriptor.max_definition_level();
    const int16_t rowLevel = levelOfRows(descriptor);
    const auto sizes = chunk.size_statistics();
    Presence rows = Presence::Unknown;
    Presence values = Presence::Unknown;
    if (sizes && std::ssize(sizes->definition_level_histogram) == whole + 1) {
        const auto below = [&](int16_t level) {
            return std::ranges::any_of(std::span(sizes->definition_level_histogram).first(level),
                                       [](int64_t count) { return count != 0; })
                       ? Presence::Gappy
                       : Presence::Whole;
        };
        rows = below(rowLevel);
        values = below(whole);
    } else if (const auto statistics = chunk.encoded_statistics(); statistics && statistics->has_null_count) {
        values = statistics->null_count == 0 ? Presence::Whole : Presence::Gappy;
        rows = values;
        // Writers differ on whether a null list counts.
        if (!column.lengths.empty())
            rows = Presence::Unknown;
    }
    if (rowLevel > 0)
        column.rows = std::max(column.rows, rows);
    if (whole > descriptor.max_repetition_level())
        column.values = std::max(column.values, values);
}

class ParquetFile final : public TableFile {
public:
    explicit ParquetFile(int64_t size) : m_size(size) {
        parquet::ReaderProperties properties(memoryPool());
        properties.set_thrift_string_size_limit(limits::headerBytes);
        properties.set_thrift_container_size_limit(limits::headerBytes);
        m_metadata = parquet::ParquetFileReader::Open(requestedFile(size), properties)->metadata();
        parquet::ArrowReaderProperties reading;
        reading.set_arrow_extensions_enabled(true);
        const auto& pairs = m_metadata->key_value_metadata();
        // Spark counts in microseconds, and often beyond the years that nanoseconds reach.
        if (pairs && (pairs->Contains("org.apache.spark.version") ||
                      pairs->Contains("org.apache.spark.sql.parquet.row.metadata")))
            reading.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
        check(parquet::arrow::FromParquetSchema(m_metadata->schema(), reading, pairs, &m_schema));
        m_leaves = leavesOf(*m_schema);
        int next = 0;
        for (Leaf& leaf : m_leaves) {
            m_numbers.push_back(leaf.type->id() == arrow::Type::STRUCT ? -1 : next++);
            if (m_numbers.back() >= 0 && next <= m_metadata->num_columns())
                adapt(leaf, *m_metadata->schema()->Column(m_numbers.back()));
        }
        if (next != m_metadata->num_columns())
            failDamaged("its two schemas disagree");
    }
    ~ParquetFile() override { dropKept(this); }

    Description describe() override {
        Description file{.metadata = metadataOf(m_metadata->key_value_metadata().get()),
                         .writer = m_metadata->created_by()};
        for (const Leaf& leaf : m_leaves)
            file.columns.push_back(leaf.column);
        for (int group = 0; group < m_metadata->num_row_groups(); ++group) {
            const auto rows = m_metadata->RowGroup(group);
            file.groupRows.push_back(rows->num_rows());
            for (size_t i = 0; i < m_leaves.size(); ++i) {
                if (Column& column = file.columns[i]; column.problem.empty())
                    addPart(*rows, m_numbers[i], column);
            }
        }
        return file;
    }

    Run read(const Request& request) override {
        const KeptKey key{this, request.group, request.column};
        auto cursor = takeKept<ParquetCursor>(key);
        if (!cursor)
            cursor = std::make_unique<ParquetCursor>(chunkOf(request.group, request.column),
                                                     m_leaves.at(request.column).column,
                                                     m_pages[{request.group, request.column}]);
        Run run = cursor->read(request);
        // A stream moves on to the next group, and would otherwise crowd out what is still of use.
        if (request.first + request.rows < m_metadata->RowGroup(static_cast<int>(request.group))->num_rows())
            keep(key, std::move(cursor));
        return run;
    }

    Run dictionary(const Request& request) override {
        Column strings{.dtype = DType::String};
        RunBuilder all(strings);
        for (int group = 0; group < m_metadata->num_row_groups(); ++group) {
            if (!addDictionary(group, request.column, all))
                return RunBuilder(strings).finish();
        }
        return all.finish();
    }

    Verdict compare(const Request& request) override {
        const std::optional<bool> found =
            listsHaveLengths(chunkOf(request.group, request.column), request.lengths);
        return !found ? Verdict::NeedsReading : *found ? Verdict::Yes : Verdict::No;
    }

private:
    /// Where Parquet stores a type otherwise than Arrow does.
    static void adapt(Leaf& leaf, const parquet::ColumnDescriptor& descriptor) {
        Column& column = leaf.column;
        const parquet::Type::type stored = descriptor.physical_type();
        if (leaf.type->id() == arrow::Type::DATE64 && stored == parquet::Type::INT32)
            column.dtype = timeType(DType::DateTime, "D");
        if (leaf.type->id() == arrow::Type::TIMESTAMP && stored == parquet::Type::FIXED_LEN_BYTE_ARRAY)
            column.problem = "its times of 12 bytes are not supported";
        if (std::ssize(column.lengths) != descriptor.max_repetition_level())
            column.problem = "its lists are nested in a way that is not supported";
        column.seeksCheaply = column.lengths.empty() && column.dtype != DType::String;
    }

    void addPart(const parquet::RowGroupMetaData& group, int number, Column& column) const {
        std::unique_ptr<parquet::ColumnChunkMetaData> chunk;
        try {
            chunk = group.ColumnChunk(number);
        } catch (const parquet::ParquetException&) {
            if (!m_metadata->is_encryption_algorithm_set())
                throw;
        }
        if (!chunk || chunk->crypto_metadata()) {
            column.problem = "it is encrypted";
            return;
        }
        if (!chunk->file_path().empty()) {
            column.problem = fmt::format("its values lie in another file, '{}'", chunk->file_path());
            return;
        }
        const auto sizes = chunk->size_statistics();
        const int64_t strings = sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0;
        column.parts.push_back({std::max(chunk->total_uncompressed_size(), strings), chunk->num_values()});
        column.storedBytes += std::clamp<int64_t>(chunk->total_compressed_size(), 0, m_size);
        column.surveyBytes = column.storedBytes;
        if (chunk->compression() != parquet::Compression::UNCOMPRESSED)
            column.codec = arrow::util::Codec::GetCodecAsString(chunk->compression());
        if (group.num_rows() > 0)
            notePresence(*chunk, *m_metadata->schema()->Column(number), column);
    }

    ColumnChunk chunkOf(int64_t group, int64_t column) const {
        const auto rows = m_metadata->RowGroup(static_cast<int>(group));
        const auto stored = rows->ColumnChunk(m_numbers.at(column));
        const parquet::ApplicationVersion& writer = m_metadata->writer_version();
        ColumnChunk chunk{.descriptor = m_metadata->schema()->Column(m_numbers[column]),
                          .codec = stored->compression(),
                          .begin = stored->data_page_offset(),
                          .rows = rows->num_rows(),
                          .entries = stored->num_values(),
                          .index = stored->GetOffsetIndexLocation(),
                          .isAlwaysCompressed = writer.VersionLt(
                              parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION())};
        if (stored->has_dictionary_page() && stored->dictionary_page_offset() > 0)
            chunk.begin = std::min(chunk.begin, stored->dictionary_page_offset());
        const auto isInside = [&](int64_t offset, int64_t length) {
            return offset >= 0 && length >= 0 && length <= m_size - offset;
        };
        if (!isInside(chunk.begin, stored->total_compressed_size()))
            failDamaged("a column points beyond the end of the file");
        chunk.end = chunk.begin + stored->total_compressed_size();
        // An early writer left the header of the dictionary out of the size.
        if (constexpr int64_t header = 100;
            chunk.descriptor->max_repetition_level() == 0 &&
            writer.VersionLt(parquet::ApplicationVersion::PARQUET_816_FIXED_VERSION()))
            chunk.end = std::min(m_size, chunk.end + header);
        if (chunk.index && !isInside(chunk.index->offset, chunk.index->length))
            chunk.index.reset();
        return chunk;
    }

    /// False if the chunk has values that are not in its dictionary, or too many that are.
    bool addDictionary(int group, int64_t column, RunBuilder& all) const {
        constexpr int64_t mostBytes = 16 * MiB;
        const auto rows = m_metadata->RowGroup(group);
        if (rows->num_rows() == 0)
            return true;
        const auto stored = rows->ColumnChunk(m_numbers.at(column));
        for (const parquet::PageEncodingStats& pages : stored->encoding_stats()) {
            if (pages.page_type != parquet::PageType::DICTIONARY_PAGE && !isByDictionary(pages.encoding))
                return false;
        }
        const ColumnChunk chunk = chunkOf(group, column);
        const auto pages = pageReaderOf(chunk, std::make_shared<ChunkStream>(chunk), memoryPool());
        auto page = pages->NextPage();
        if (!page || page->type() != parquet::PageType::DICTIONARY_PAGE || page->size() > mostBytes ||
            all.count(0) > mostBytes / 8)
            return false;
        std::string_view rest(reinterpret_cast<const char*>(page->data()), page->size());
        for (int left = static_cast<const parquet::DictionaryPage&>(*page).num_values(); left > 0; --left) {
            uint32_t length = 0;
            if (rest.copy(reinterpret_cast<char*>(&length), 4) < 4 || length > rest.size() - 4)
                failDamaged("its dictionary is cut short");
            all.mark(0, true, 1);
            all.addBytes(rest.substr(4, length));
            rest.remove_prefix(4 + length);
        }
        while (stored->encoding_stats().empty() && (page = pages->NextPage())) {
            if (page->type() == parquet::PageType::DICTIONARY_PAGE ||
                !isByDictionary(static_cast<const parquet::DataPage&>(*page).encoding()))
                return false;
        }
        return true;
    }

    int64_t m_size;
    std::shared_ptr<parquet::FileMetaData> m_metadata;
    std::shared_ptr<arrow::Schema> m_schema;
    std::vector<Leaf> m_leaves;
    /// Each leaf's among Parquet's columns. An empty struct has none.
    std::vector<int> m_numbers;
    std::map<std::pair<int64_t, int64_t>, PageMap> m_pages;
};

} // namespace

std::unique_ptr<TableFile> openParquet(int64_t size) {
    return std::make_unique<ParquetFile>(size);
}

} // namespace tg::columnar
