#include "core/formats/text_table/csv_strip.h"

#include "core/formats/text_table/cell_ends.h"

#include <algorithm>

namespace tg::text_table {

bool CsvStrip::cut(std::string_view text) {
    m_bytes = std::ssize(text);
    constexpr int64_t widest = 2048; // Beyond it, too few rows fit into the processor's cache.
    if (m_width > widest || m_syntax.trimsCells ||
        std::string_view(",;\t|").find(m_syntax.separator) == text.npos)
        return false;
    const int64_t most = std::max(256 * m_width, 32 * KiB);
    const size_t last = text.substr(0, most).rfind('\n');
    m_bytes = last == text.npos ? std::min(most, m_bytes) : static_cast<int64_t>(last) + 1;
    if (last == text.npos)
        return false;
    if (!m_bounds) {
        m_bounds = std::make_unique_for_overwrite<int32_t[]>(1 + most + cellEndsStep);
        m_bounds[0] = -1;
    }
    CellEnds ends{m_bounds.get() + 1};
    if (!findCellEnds(text.substr(0, m_bytes), m_syntax.separator, m_syntax.hasQuotes, ends))
        return false;
    m_text = text.data();
    m_rows = ends.lines;
    m_endsWithReturns = ends.returns == ends.lines;
    return ends.cells == m_rows * m_width && hasOnlyRowsOfValues();
}

bool CsvStrip::hasOnlyRowsOfValues() const {
    for (int64_t row = 0; row < m_rows; ++row) {
        // If the line feeds are all in these places, none is elsewhere.
        if (m_text[m_bounds[(row + 1) * m_width]] != '\n')
            return false;
        const char* first = m_text + m_bounds[row * m_width] + 1;
        while (*first == m_syntax.separator)
            ++first;
        if (static_cast<uint8_t>(*first) <= '#' && *first != '"')
            return false;
    }
    return true;
}

int64_t CsvStrip::readNumbers(int64_t firstRow, int64_t column, bool needsFractions,
                              NumberColumn& numbers) const {
    const int64_t rows = std::min(NumberColumn::mostRows, m_rows - firstRow);
    const int64_t returnBytes = m_endsWithReturns && column + 1 == m_width ? 1 : 0;
    readNumberColumn({m_text, &m_bounds[firstRow * m_width + column], m_width, returnBytes}, rows,
                     needsFractions, numbers);
    return rows;
}

int64_t forEachStripOrRow(std::string_view text, const CsvLayout& layout,
                          const std::function<void(const CsvStrip&, int64_t line)>& takeStrip,
                          const std::function<void(const CsvRows&)>& takeRow) {
    CsvRows rows(text, layout.syntax);
    CsvStrip strip(layout);
    for (int64_t offset = 0; offset < std::ssize(text); offset = rows.nextOffset()) {
        if (takeStrip && strip.cut(text.substr(offset))) {
            takeStrip(strip, rows.nextLine());
            rows.skip(strip.bytes(), strip.rows());
            continue;
        }
        while (rows.next()) {
            takeRow(rows);
            if (takeStrip && rows.nextOffset() >= offset + strip.bytes())
                break;
        }
    }
    return rows.nextLine();
}

} // namespace tg::text_table
