#pragma once

#include "core/formats/text_table/packed_column.h"
#include "core/formats/text_table/spill_file.h"
#include "core/formats/text_table/text_file.h"
#include "core/source/listed_source.h"

#include <mutex>

namespace tg::text_table {

/// The values of a text file whose blocks and types are known. A block is parsed for all its columns at once.
/// The result goes into the chunk cache or, once that fills, into a temporary file, so that work which goes
/// column by column parses the text only once.
class ParsedTable : public std::enable_shared_from_this<ParsedTable> {
public:
    /// Gives the cells of a block's text to the packers, and says how many rows it had. Several workers call
    /// it at once.
    using Parser = std::function<int64_t(std::string_view text, std::span<ColumnPacker> packers)>;

    ParsedTable(ByteSourcePtr text, std::vector<TextBlock> blocks, std::vector<ColumnType> types,
                Parser parser);

    int64_t rows() const { return m_cuts.begin(m_cuts.parts()); }
    const ColumnType& type(int64_t column) const { return m_types[column]; }

    Array column(int64_t number, std::string name) const;
    /// `count` columns of plain numbers, whose values `dtype` holds exactly, with the shape (rows,
    /// rowShape...).
    Array matrix(int64_t first, int64_t count, DType dtype, const Shape& rowShape) const;

private:
    /// A parsed block, in memory or on disk.
    struct Stored {
        Bytes bytes;
        SpillFile::Place spilled;
        bool wasParsed = false;

        Bytes read(int64_t offset, int64_t length) const;
    };
    using BlockReader = std::function<Block(int64_t block, Job&)>;

    Stored stored(int64_t block, bool mayBeSpilled, Job& job) const;
    Bytes parse(int64_t block, Job& job) const;
    std::vector<PackedColumn> packed(int64_t block, int64_t first, int64_t count, Job& job) const;
    Array arrayOfBlocks(DType dtype, const Shape& rowShape, BlockReader read) const;
    std::vector<Block> items(int64_t column, const Range& range, Job& job) const;

    ByteSourcePtr m_text;
    std::vector<TextBlock> m_blocks;
    std::vector<ColumnType> m_types;
    Parser m_parser;
    AxisCuts m_cuts;
    CacheOwner m_cacheOwner;
    mutable std::mutex m_mutex;
    mutable std::vector<Stored> m_stored; ///< Without bytes, which the cache owns.
};

/// As `tableListing`. The first notes of the columns are also the table's, for whoever takes that as a whole.
Listing listingWithNotes(std::string format, int64_t rows, std::vector<Array> columns);

/// For a parser that meets text which the survey did not see.
[[noreturn]] void failAsChanged();

} // namespace tg::text_table
