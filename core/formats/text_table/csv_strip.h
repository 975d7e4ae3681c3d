#pragma once

#include "core/formats/text_table/csv_layout.h"
#include "core/formats/text_table/number_column.h"

namespace tg::text_table {

/// Some rows of values, cut into cells all at once so that they can be taken column by column. The cells of
/// a column are alike, so the processor then foresees most branches. It agrees with CsvRows, to which it
/// leaves faults, comments, empty rows and cells of several lines.
class CsvStrip {
public:
    explicit CsvStrip(const CsvLayout& layout) : m_syntax(layout.syntax), m_width(layout.width) {}

    /// Takes the first rows of padded text. False if any of them needs CsvRows.
    bool cut(std::string_view text);

    /// Of the rows that were last taken or refused. It is at least 1.
    int64_t bytes() const { return m_bytes; }
    int64_t rows() const { return m_rows; }
    CsvCell cellAt(int64_t row, int64_t column) const;
    /// Up to NumberColumn::mostRows of a column's cells from that row on. Says how many.
    int64_t readNumbers(int64_t firstRow, int64_t column, bool needsFractions, NumberColumn& numbers) const;

private:
    bool hasOnlyRowsOfValues() const;

    CsvSyntax m_syntax;
    int64_t m_width;
    const char* m_text = nullptr;
    int64_t m_bytes = 0;
    int64_t m_rows = 0;
    bool m_endsWithReturns = false;      ///< Every row does.
    std::unique_ptr<int32_t[]> m_bounds; ///< -1, and then the separator or line feed after each cell.
};

/// Gives the rows of padded text in their order: as strips with their first lines where it can, and otherwise
/// one by one. Says how many lines there are.
int64_t forEachStripOrRow(std::string_view text, const CsvLayout& layout,
                          const std::function<void(const CsvStrip&, int64_t line)>& takeStrip,
                          const std::function<void(const CsvRows&)>& takeRow);

[[gnu::always_inline]] inline CsvCell CsvStrip::cellAt(int64_t row, int64_t column) const {
    const int32_t* const bounds = &m_bounds[row * m_width + column];
    const char* const begin = m_text + (bounds[0] + 1);
    const char* end = m_text + bounds[1];
    if (end > begin && end[-1] == '\r')
        --end;
    if (*begin == '"' && m_syntax.hasQuotes)
        return {{begin + 1, end - 1}, true};
    const char* at = begin;
    const PlainNumber number = takePlainNumber(at);
    return {{begin, end}, false, at == end ? number : PlainNumber{}};
}

} // namespace tg::text_table
