#pragma once

#include "app/arrow/parent.h"

#include <parquet/column_reader.h>

namespace tg::columnar {

/// Where the pages of a column chunk lie, as far as that has been learnt.
struct PageMap {
    struct Page {
        int64_t offset = 0;
        /// Of those that begin in it. In a list column, the row before may go on at its start.
        int64_t firstRow = 0;
        int64_t firstEntry = 0; ///< Unknown if the map is from the file's index.
    };

    std::vector<Page> pages;
    bool hasSoughtIndex = false;
    bool isFromIndex = false;

    /// The last known page that does not begin after the start of `row`.
    const Page& pageOf(int64_t row) const;
};

/// One column of one row group.
struct ColumnChunk {
    const parquet::ColumnDescriptor* descriptor = nullptr;
    parquet::Compression::type codec{};
    int64_t begin = 0;
    int64_t end = 0;
    int64_t rows = 0;
    int64_t entries = 0;
    std::optional<parquet::IndexLocation> index;
    /// An early writer compressed pages that it marked as plain.
    bool isAlwaysCompressed = false;

    /// Fills the map from the file's offset index, if there is one that agrees with the first page.
    void loadIndex(PageMap& map) const;
};

/// The bytes of a chunk, as Arrow's page reader takes them. That holds nothing of the stream between two
/// pages, so the stream may be moved to any page.
class ChunkStream final : public arrow::io::InputStream {
public:
    explicit ChunkStream(const ColumnChunk& chunk)
        : m_position(chunk.begin), m_end(chunk.end), m_window(m_end) {}

    /// Of the header that was read last.
    int64_t pageOffset() const { return m_pageOffset; }
    int64_t position() const { return m_position; }
    void moveTo(int64_t offset) { m_position = offset; }
    /// Arrow reads the body even of a page that is filtered out. After this it gets blank memory instead.
    void passBody(std::optional<int64_t> nextPage = {});

    arrow::Status Close() override { return {}; }
    bool closed() const override { return false; }
    arrow::Result<int64_t> Tell() const override { return m_position; }
    arrow::Result<std::string_view> Peek(int64_t length) override;
    arrow::Result<int64_t> Read(int64_t length, void* out) override;
    arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t length) override;

private:
    int64_t m_position;
    int64_t m_end;
    Window m_window;
    int64_t m_pageOffset = 0;
    bool m_passesBody = false;
    std::optional<int64_t> m_nextPage;
};

std::unique_ptr<parquet::PageReader>
pageReaderOf(const ColumnChunk& chunk, std::shared_ptr<ChunkStream> stream, arrow::MemoryPool* pool);

} // namespace tg::columnar
