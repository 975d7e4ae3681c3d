#pragma once

#include "core/array/array.h"
#include "core/formats/arrow/wire/messages.h"

namespace tg::columnar {

/// A slice of an array as a column of a file that is written. Its first axis runs over the rows.
class OutputColumn {
public:
    /// Reads as much as tells the column's type.
    OutputColumn(std::string name, ArrayPtr array, const Slice& slice, Job& job);

    int64_t rows() const { return m_rows; }
    /// Two for pictures: their files and their paths. Otherwise one.
    std::vector<Column> leaves() const;
    /// Null unless its integers are classes.
    std::shared_ptr<const Categories> categories() const;

    /// A run for each leaf.
    std::vector<Run> read(int64_t first, int64_t count, Job& job) const;
    void verify(Job& job) const;

private:
    void chooseType();
    void sample(Job& job);
    Box boxOf(int64_t first, int64_t count) const;
    void addValues(const Block& values, Run& run) const;
    Run readRegular(const Box& box, int64_t count, Job& job) const;
    Run readLists(const Range& rows, Job& job) const;
    std::vector<Run> readPictures(const Range& rows, Job& job) const;

    ArrayPtr m_array;
    Box m_box;
    std::optional<size_t> m_rowAxis;
    int64_t m_rows = 1;
    Column m_column;
};

} // namespace tg::columnar
