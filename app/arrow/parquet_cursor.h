#pragma once

#include "app/arrow/kept.h"
#include "app/arrow/parquet_pages.h"
#include "app/arrow/run_builder.h"

namespace tg::columnar {

/// Reads rows of a column chunk a page at a time, and passes over the pages that it does not need.
class ParquetCursor final : public Keepable {
public:
    ParquetCursor(const ColumnChunk& chunk, const Column& column, PageMap& map);

    Run read(const Request& request);
    int64_t memoryBytes() const override;

private:
    bool passesOver(const parquet::DataPageStats& page);
    /// The number of the first row that begins after a page, if that is known without decoding it.
    std::optional<int64_t> rowAfter(const PageMap::Page& page, int64_t entries) const;
    void seek(int64_t row);
    void restartAt(const PageMap::Page& page);
    /// False at the chunk's end.
    bool refill();
    /// Goes on to the start of `row`. Without a builder, what lies before is dropped.
    void advanceTo(int64_t row, RunBuilder* builder);
    void takeFlat(int64_t entries, RunBuilder* builder);
    void takeNested(int64_t row, RunBuilder* builder);
    void takeValues(int64_t count, RunBuilder* builder);

    ColumnChunk m_chunk;
    const Column& m_column;
    PageMap& m_map;
    arrow::ProxyMemoryPool m_pool{memoryPool()};
    std::shared_ptr<ChunkStream> m_stream;
    std::shared_ptr<parquet::ColumnReader> m_reader;
    /// For each list on the way, the definition level at which it has an item.
    std::vector<int16_t> m_itemLevels;

    int64_t m_valuesInRow = 0;
    /// Set while pages that end before this row may be passed over.
    std::optional<int64_t> m_target;
    int64_t m_row = 0;   ///< How many have begun among the entries that have been taken.
    int64_t m_entry = 0; ///< The first of the next page.
    PageMap::Page m_page;
    int64_t m_pageEntries = 0;
    int64_t m_pageBytes = 0;
    int64_t m_leftInPage = 0;

    // The entries that have been decoded.
    std::vector<int16_t> m_definitions;
    std::vector<int16_t> m_repetitions;
    std::vector<int64_t> m_values;
    int64_t m_decoded = 0;
    int64_t m_taken = 0;
    int64_t m_valuesDecoded = 0;
    int64_t m_valuesTaken = 0;
};

} // namespace tg::columnar
