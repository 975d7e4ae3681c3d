#pragma once

#include "core/array/block.h"

#include <cstring>

// The parsed form of a block of text: for each column, the cells that are present. It takes about as much
// room as the text, however many cells are missing.
namespace tg::text_table {

/// What the rows of the whole file have shown a column to be.
struct ColumnType {
    DType dtype = DType::Float64;
    /// Of each cell. If the cells are ragged, only its rank counts.
    Shape cellShape;
    bool isRagged = false;
    bool hasMissing = false;
    /// The extremes of an int64 column, if they are known. Small integers are packed in fewer bytes.
    int64_t min = INT64_MIN;
    int64_t max = INT64_MAX;

    int64_t packedSize() const;
};

/// Collects one column's cells, in rising order of their rows.
class ColumnPacker {
public:
    explicit ColumnPacker(const ColumnType& type) : m_size(type.packedSize()) {}

    void reserve(int64_t values) { m_values.grow(values * m_size); }
    [[gnu::always_inline]] void beginCell(int64_t row) {
        if (row != m_cells || m_rows.size > 0)
            listRow(row);
        ++m_cells;
        m_lastRow = row;
    }
    /// For cells of one value each, in so many rows from `first` on.
    void beginCells(int64_t first, int64_t count);
    /// Whether the last cell is that of this row.
    bool hasCell(int64_t row) const { return m_lastRow == row; }
    /// One of the lengths of a ragged cell.
    void addLength(int64_t length) { m_lengths.add(static_cast<uint32_t>(length)); }
    /// Also for bools, times and the bits of a uint64.
    [[gnu::always_inline]] void addInteger(int64_t value) {
        if (m_size == 8)
            m_values.add(value);
        else if (m_size == 4)
            m_values.add(static_cast<int32_t>(value));
        else if (m_size == 2)
            m_values.add(static_cast<int16_t>(value));
        else
            m_values.add(static_cast<int8_t>(value));
    }
    /// A complex number is two.
    [[gnu::always_inline]] void addReal(double value) { m_values.add(value); }
    void addReals(std::span<const double> values) { m_values.append(values.data(), values.size_bytes()); }
    [[gnu::always_inline]] void addString(std::string_view text) {
        m_text.append(text.data(), text.size());
        m_values.add(static_cast<uint32_t>(m_text.size));
    }
    /// A missing value inside a list.
    void addHole(DType dtype);

    /// All the columns, behind a directory of `count + 1` int64 offsets.
    static Bytes pack(std::span<const ColumnPacker> columns);

private:
    /// Unlike a vector's, its `add` is a plain store.
    struct Buffer {
        std::unique_ptr<char[]> data;
        size_t size = 0;
        size_t room = 0;

        void grow(size_t more);
        [[gnu::always_inline]] void append(const void* bytes, size_t length) {
            if (size + length >= room)
                grow(length);
            std::memcpy(data.get() + size, bytes, length);
            size += length;
        }
        template <typename T> [[gnu::always_inline]] void add(T value) { append(&value, sizeof value); }
    };

    void listRow(int64_t row);

    int64_t m_size;
    int64_t m_cells = 0;
    int64_t m_lastRow = -1;
    Buffer m_rows; ///< Empty as long as no row has been left out.
    Buffer m_lengths;
    Buffer m_values;
    Buffer m_text;
    Buffer m_holes;
};

/// One column's part of what `ColumnPacker::pack` gives.
class PackedColumn {
public:
    PackedColumn(Bytes packed, const ColumnType& type, int64_t rows);

    /// Of shape (rows, cellShape...), with zeros or empty strings for what is missing.
    Block values() const;
    /// Bools of the same shape or, for ragged cells, one for each row.
    Block validity() const;
    /// The ragged cells of `count` rows.
    std::vector<Block> items(int64_t first, int64_t step, int64_t count) const;

private:
    int64_t rowOf(int64_t cell) const;
    std::string_view stringAt(int64_t position) const;
    void copyNumbers(int64_t first, int64_t count, uint8_t* out) const;
    Block item(int64_t first, Shape shape) const;
    Shape shapeOfRows() const;

    Bytes m_packed;
    const ColumnType& m_type;
    int64_t m_rowCount;
    int64_t m_cells = 0;
    std::string_view m_rows;
    std::string_view m_lengths;
    std::string_view m_values;
    std::string_view m_text;
    std::string_view m_holes;
};

} // namespace tg::text_table
