#pragma once

#include "core/formats/text_table/csv_rows.h"
#include "core/formats/text_table/spelling.h"

namespace tg::text_table {

/// Where the table lies in a file and how it is written, as its first rows show.
struct CsvLayout {
    CsvSyntax syntax;
    int64_t offset = 0; ///< Of the first row of values.
    int64_t firstLine = 1;
    /// How many cells each row has, and a line that shows it.
    int64_t width = 0;
    int64_t widthLine = 1;
    /// One for each cell of a row, or none without a header. Some may be empty.
    std::vector<std::string> names;
    std::vector<bool> areNamesQuoted;
    bool hasBareName = false;
    /// The first column holds no text, so a row that begins with "# " is a comment.
    bool startsWithValues = false;
    /// The rows above the table.
    Attributes attributes;
    std::vector<Error> warnings;

    /// The content alone shows that it is a table.
    bool isPlainTable = false;
    /// It is as numpy.savetxt writes floats, and so is no list of steps, versions or identifiers.
    bool isFloatMatrix = false;

    bool hasHeader() const { return !names.empty(); }
};

/// `usual` is the separator that the file's name suggests. It looks at no more than about `mostBytes`.
CsvLayout findCsvLayout(const TextFile& text, CsvSyntax usual, int64_t mostBytes, Job& job);

enum class RowKind { Values, Empty, Blank, Comment };

RowKind unusualKindOf(const CsvRows& row, const CsvLayout& layout);

/// An Empty row is one of missing values. Whether a row of Values has the right width is not checked.
inline RowKind kindOf(const CsvRows& row, const CsvLayout& layout) {
    const std::string_view first = row.cells()[0].text;
    return !first.empty() && first[0] > '#' ? RowKind::Values : unusualKindOf(row, layout);
}

} // namespace tg::text_table
