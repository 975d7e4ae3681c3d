#pragma once

#include "core/array/array.h"

namespace tg {

/// A box of any array, as what a grid or a CSV has in its cells: a value, a list, or nothing. A table is
/// read by column, so values keep their dtypes until their text is asked for. Positions are row-major.
class Cells {
public:
    Cells() = default;
    /// For values that have been read already.
    explicit Cells(Block values);
    /// For what fits on a screen, as `readBox` is.
    Cells(const Array& array, const Box& box, Job& job);

    const Shape& shape() const { return m_shape; }
    int64_t count() const { return elementCount(m_shape); }

    /// String for a column that cannot be read, whose cells give the name of its type.
    DType dtypeAt(int64_t position) const { return columnAt(position).values.dtype; }
    bool isMissing(int64_t position) const;
    /// Whether it is one value of an array that is no table.
    bool isPlain(int64_t position) const { return !m_isTable && !columnAt(position).isList; }
    /// As Block::textAt, but a time is in its zone and a decimal is exact. A list is "[1 2 3]", a picture is
    /// its path or "<image>", and a missing value is empty. A list may end in "…" after `enough` bytes.
    std::string textAt(int64_t position, size_t enough = SIZE_MAX) const;
    /// The name of the class whose code is there, if it has one.
    std::optional<std::string_view> classAt(int64_t position) const;
    bool isBinary(int64_t position) const { return columnAt(position).isBinary; }

    /// An item of an array of pictures, for `pictureFileAt`. Cells read none of the file.
    struct PictureRef {
        ArrayPtr pictures;
        int64_t index = 0;
    };
    /// Nothing unless there is a picture.
    std::optional<PictureRef> pictureAt(int64_t position) const;

private:
    struct Column {
        Block values;
        std::vector<Block> items; ///< For Items, whose `values` have only the dtype and the validity.
        int64_t valuesInCell = 1;
        bool isList = false;
        bool isBinary = false;
        std::string timeZone;
        std::shared_ptr<const Categories> categories;
        /// What stands in the place of `values` as text: exact decimals, or the paths of pictures.
        std::optional<Block> text;
        ArrayPtr pictures;
        Range rows; ///< Of the pictures.
    };

    static Column readColumn(const Array& array, Box rows, Job& job);
    const Column& columnAt(int64_t position) const { return m_columns[position % std::ssize(m_columns)]; }

    Shape m_shape{0};
    std::vector<Column> m_columns;
    bool m_isTable = false;
};

/// A string in quotes. Its own quotes and backslashes are escaped, so that no two strings look alike.
std::string literalOf(std::string_view value);

/// The part of one column that lies in a slice of its table.
struct ColumnSlice {
    ArrayPtr values;
    Slice slice;
};

std::vector<ColumnSlice> columnsIn(const Array& table, const Slice& slice);

/// As `verifyAfterReading`, which for a table means each column in `box`.
void verifyCells(const Array& array, const Box& box, Job& job);

/// Streams a box of any array as runs in row-major order, on several threads at once. `consume` gets the
/// run's number and the position of its first cell.
void forEachRunOfCells(const Array& array, const Box& box, Job& job,
                       const std::function<void(int64_t, int64_t, const Cells&)>& consume);

/// The text of a table's cells as an array of strings, for a target that has no tables.
ArrayPtr cellText(const ArrayPtr& table);

} // namespace tg
