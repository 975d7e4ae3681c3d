#include "app/arrow/parquet_pages.h"

#include <parquet/page_index.h>

namespace tg::columnar {

const PageMap::Page& PageMap::pageOf(int64_t row) const {
    return *std::prev(std::ranges::upper_bound(pages, row, {}, &Page::firstRow));
}

void ColumnChunk::loadIndex(PageMap& map) const {
    if (std::exchange(map.hasSoughtIndex, true) || !index)
        return;
    const std::string bytes = readFile(index->offset, index->length);
    const auto parsed =
        parquet::OffsetIndex::Make(bytes.data(), index->length, parquet::ReaderProperties(memoryPool()));
    std::vector<PageMap::Page> pages;
    for (const parquet::PageLocation& page : parsed->page_locations()) {
        const bool follows =
            pages.empty() ? page.offset == map.pages[0].offset && page.first_row_index == 0
                          : page.offset > pages.back().offset && page.first_row_index > pages.back().firstRow;
        if (!follows || page.offset >= end || page.first_row_index >= rows)
            return;
        pages.push_back({page.offset, page.first_row_index});
    }
    if (!pages.empty()) {
        map.pages = std::move(pages);
        map.isFromIndex = true;
    }
}

void ChunkStream::passBody(std::optional<int64_t> nextPage) {
    m_passesBody = true;
    m_nextPage = nextPage;
}

arrow::Result<std::string_view> ChunkStream::Peek(int64_t length) {
    m_pageOffset = m_position;
    return m_window.view(m_position, std::min(length, m_end - m_position));
}

arrow::Result<int64_t> ChunkStream::Read(int64_t length, void* out) {
    length = std::min(length, m_end - m_position);
    m_window.copy(m_position, {static_cast<char*>(out), static_cast<size_t>(length)});
    m_position += length;
    return length;
}

arrow::Result<std::shared_ptr<arrow::Buffer>> ChunkStream::Read(int64_t length) {
    length = std::clamp<int64_t>(length, 0, m_end - m_position);
    std::shared_ptr<arrow::Buffer> bytes = checked(arrow::AllocateBuffer(length, memoryPool()));
    if (std::exchange(m_passesBody, false))
        m_position = m_nextPage.value_or(m_position + length);
    else
        check(Read(length, bytes->mutable_data()).status());
    return bytes;
}

std::unique_ptr<parquet::PageReader>
pageReaderOf(const ColumnChunk& chunk, std::shared_ptr<ChunkStream> stream, arrow::MemoryPool* pool) {
    parquet::ReaderProperties properties(pool);
    properties.set_page_checksum_verification(true);
    // Pages may be read twice, so the stream's end must stop it, and not a count.
    return parquet::PageReader::Open(std::move(stream), INT64_MAX, chunk.codec, properties, *chunk.descriptor,
                                     chunk.isAlwaysCompressed);
}

} // namespace tg::columnar
