#include "app/arrow/parquet_lists.h"

#include "core/formats/arrow/wire/flat_table.h"

#include <arrow/util/compression.h>
#include <parquet/column_page.h>

#include <numeric>

namespace tg::columnar {
namespace {

/// The start of a page's body, decompressed only as far as it is asked for.
class PageStart {
public:
    PageStart(int64_t begin, int64_t end, arrow::util::Codec* codec)
        : m_input(begin), m_end(end), m_window(end), m_codec(codec) {}

    std::string_view first(int64_t length) {
        while (std::ssize(m_bytes) < length) {
            const int64_t wanted = std::min(length - std::ssize(m_bytes), MiB);
            if (!m_codec)
                m_bytes += take(wanted);
            else if (m_codec->compression_type() == arrow::Compression::SNAPPY)
                addSnappy(wanted);
            else
                addStreamed(wanted);
        }
        return std::string_view(m_bytes).substr(0, length);
    }

private:
    std::string_view take(int64_t length) {
        return m_window.view(std::exchange(m_input, m_input + length), length);
    }

    int64_t takeNumber(int64_t bytes) {
        uint32_t number = 0;
        take(bytes).copy(reinterpret_cast<char*>(&number), bytes);
        return number;
    }

    /// Snappy's library decompresses only a whole page.
    void addSnappy(int64_t wanted) {
        if (m_bytes.empty()) {
            while ((takeNumber(1) & 0x80) != 0) {
            } // The page's size.
        }
        if (m_literalLeft == 0) {
            const int64_t tag = takeNumber(1);
            const int64_t kind = tag & 3;
            if (kind != 0) {
                const int64_t distance =
                    kind == 1 ? tag >> 5 << 8 | takeNumber(1) : takeNumber(kind == 2 ? 2 : 4);
                if (distance == 0 || distance > std::ssize(m_bytes))
                    failDamaged("a page cannot be decompressed");
                for (int64_t left = kind == 1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1; left > 0; --left)
                    m_bytes += m_bytes[m_bytes.size() - distance];
                return;
            }
            m_literalLeft = 1 + (tag >> 2 < 60 ? tag >> 2 : takeNumber((tag >> 2) - 59));
        }
        const int64_t length = std::min(wanted, m_literalLeft);
        m_literalLeft -= length;
        m_bytes += take(length);
    }

    void addStreamed(int64_t wanted) {
        if (!m_decompressor)
            m_decompressor = checked(m_codec->MakeDecompressor());
        const int64_t done = std::ssize(m_bytes);
        m_bytes.resize(done + wanted);
        const std::string_view input = m_window.view(m_input, std::min(32 * KiB, m_end - m_input));
        const auto step = checked(
            m_decompressor->Decompress(std::ssize(input), reinterpret_cast<const uint8_t*>(input.data()),
                                       wanted, reinterpret_cast<uint8_t*>(m_bytes.data()) + done));
        if (step.bytes_read == 0 && step.bytes_written == 0)
            failDamaged("a page cannot be decompressed");
        m_input += step.bytes_read;
        m_bytes.resize(done + step.bytes_written);
    }

    int64_t m_input;
    int64_t m_end;
    Window m_window;
    arrow::util::Codec* m_codec;
    std::shared_ptr<arrow::util::Decompressor> m_decompressor;
    int64_t m_literalLeft = 0;
    std::string m_bytes;
};

/// The repetition levels of as many rows as cover `entries` from any place in the first.
std::vector<int16_t> levelsOfRows(std::span<const int64_t> lengths, int64_t rowEntries, int64_t entries) {
    std::vector<int16_t> levels(rowEntries + entries, static_cast<int16_t>(lengths.size()));
    int64_t stride = 1;
    for (size_t level = lengths.size(); level-- > 0;) {
        stride *= lengths[level];
        for (size_t i = 0; i < levels.size(); i += stride)
            levels[i] = static_cast<int16_t>(level);
    }
    return levels;
}

} // namespace

std::optional<bool> listsHaveLengths(const ColumnChunk& chunk, std::span<const int64_t> lengths) {
    using enum arrow::Compression::type;
    constexpr int batch = 8192;
    const int64_t rowEntries = std::accumulate(lengths.begin(), lengths.end(), int64_t{1}, std::multiplies());
    if (std::ranges::count(std::array{UNCOMPRESSED, SNAPPY, GZIP, BROTLI, ZSTD}, chunk.codec) == 0 ||
        rowEntries > 16 * MiB)
        return std::nullopt;
    const auto codec = checked(arrow::util::Codec::Create(chunk.codec));
    const std::vector<int16_t> expected = levelsOfRows(lengths, rowEntries, batch);
    const int16_t depth = chunk.descriptor->max_repetition_level();

    const auto stream = std::make_shared<ChunkStream>(chunk);
    const auto pages = parquet::PageReader::Open(stream, INT64_MAX, UNCOMPRESSED,
                                                 parquet::ReaderProperties(memoryPool()), *chunk.descriptor);
    int64_t body = 0;
    pages->set_data_page_filter([&](const parquet::DataPageStats&) {
        body = stream->position();
        stream->passBody();
        return false;
    });
    int64_t entries = 0;
    std::vector<int16_t> levels(batch);
    while (const std::shared_ptr<parquet::Page> page = pages->NextPage()) {
        if (page->type() == parquet::PageType::DICTIONARY_PAGE)
            continue;
        const int count = static_cast<const parquet::DataPage&>(*page).num_values();
        const bool isV1 = page->type() == parquet::PageType::DATA_PAGE;
        if (isV1 && static_cast<const parquet::DataPageV1&>(*page).repetition_level_encoding() !=
                        parquet::Encoding::RLE)
            return std::nullopt;
        if (count == 0)
            continue;
        PageStart start(body, stream->position(), isV1 ? codec.get() : nullptr);
        const int64_t size =
            isV1 ? FlatTable::load<int32_t>(start.first(4), 0)
                 : static_cast<const parquet::DataPageV2&>(*page).repetition_levels_byte_length();
        if (size < 0)
            failDamaged("a page's levels have a negative size");
        const int64_t skipped = isV1 ? 4 : 0;
        parquet::LevelDecoder decoder(depth);
        decoder.SetDataV2(static_cast<int32_t>(size), depth, count,
                          reinterpret_cast<const uint8_t*>(start.first(skipped + size).data()) + skipped);
        for (int left = count, step = 0; left > 0; left -= step, entries += step) {
            step = std::min(left, batch);
            if (decoder.Decode(step, levels.data()) != step ||
                !std::equal(levels.begin(), levels.begin() + step, expected.begin() + entries % rowEntries))
                return false;
        }
    }
    return entries % rowEntries == 0 && entries / rowEntries == chunk.rows;
}

} // namespace tg::columnar
