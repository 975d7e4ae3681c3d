#pragma once

#include "core/formats/text_table/plain_number.h"
#include "core/formats/text_table/text_file.h"

namespace tg::text_table {

/// How text is cut into rows and cells.
struct CsvSyntax {
    /// A space stands for any run of spaces and tabs.
    char separator = ',';
    bool hasQuotes = true;
    /// Spaces around a cell are no part of it.
    bool trimsCells = false;
};

struct CsvCell {
    /// Without its quotes, but those inside it are still doubled.
    std::string_view text;
    bool isQuoted = false;
    /// Set for most cells that are such numbers, but not for all.
    PlainNumber number;

    /// The text itself, or else a copy in `buffer` whose quotes are single.
    std::string_view content(std::string& buffer) const;
};

/// Reads padded text row by row.
class CsvRows {
public:
    CsvRows(std::string_view text, const CsvSyntax& syntax)
        : m_begin(text.begin()), m_at(m_begin), m_end(text.end()), m_syntax(syntax) {}

    /// False at the end.
    bool next();
    /// Passes over whole rows that have been read otherwise.
    void skip(int64_t bytes, int64_t lines) {
        m_at += bytes;
        m_nextLine += lines;
    }

    std::span<const CsvCell> cells() const { return {m_cells.data(), m_count}; }
    /// The row as it is written, without its line end.
    std::string_view text() const { return m_row; }
    /// From 0, where the row begins.
    int64_t line() const { return m_line; }
    /// These two are of the row that comes next.
    int64_t nextLine() const { return m_nextLine; }
    int64_t nextOffset() const { return std::min(m_at, m_end) - m_begin; }

private:
    const char* readQuoted(const char* at, CsvCell& cell);
    const char* skipSpaces(const char* at) const;
    CsvCell& addCell();

    const char* m_begin;
    const char* m_at;
    const char* m_end;
    CsvSyntax m_syntax;
    std::vector<CsvCell> m_cells;
    size_t m_count = 0;
    std::string_view m_row;
    int64_t m_line = 0;
    int64_t m_nextLine = 0;
};

/// See Scan::lastRowEnd. It agrees with CsvRows, but looks only at quotes.
size_t lastCsvRowEnd(std::string_view text, const CsvSyntax& syntax);

/// Whether no cell has any text, or quotes.
bool isEmptyRow(std::span<const CsvCell> cells);

} // namespace tg::text_table
