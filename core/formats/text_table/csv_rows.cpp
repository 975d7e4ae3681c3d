#include "core/formats/text_table/csv_rows.h"

#include "core/formats/text_table/spelling.h"

#include <QtEndian>

#include <algorithm>
#include <bit>

namespace tg::text_table {
namespace {

bool isLineEnd(char c) {
    return c == '\n' || c == '\r';
}

/// The next separator or line end. It looks at eight bytes at once, and the padding stops it.
[[gnu::always_inline]] inline const char* endOfCell(const char* at, char separator) {
    constexpr uint64_t each = 0x0101010101010101;
    for (;;) {
        const uint64_t word = qFromLittleEndian<quint64>(at);
        const uint64_t unlike = word ^ (each * static_cast<uint8_t>(separator));
        // The lowest bit that is set marks a separator, or a byte up to '\r'.
        const uint64_t found =
            (((unlike - each) & ~unlike) | ((word - each * ('\r' + 1)) & ~word)) & (each * 0x80);
        if (found == 0) {
            at += 8;
            continue;
        }
        at += std::countr_zero(found) / 8;
        if (*at == separator || isLineEnd(*at) || (separator == ' ' && *at == '\t'))
            return at;
        ++at;
    }
}

/// Only at the start of a cell does a quote open one.
bool opensCell(std::string_view text, size_t quote, const CsvSyntax& syntax) {
    const auto isSpace = [&](char c) { return c == ' ' || (c == '\t' && syntax.separator != '\t'); };
    if (syntax.separator == ' ')
        return quote == 0 || isSpace(text[quote - 1]) || isLineEnd(text[quote - 1]);
    while (syntax.trimsCells && quote > 0 && isSpace(text[quote - 1]))
        --quote;
    return quote == 0 || text[quote - 1] == syntax.separator || isLineEnd(text[quote - 1]);
}

/// The quote that closes a cell whose content begins at `at`.
size_t closingQuote(std::string_view text, size_t at) {
    at = text.find('"', at);
    while (at != text.npos && at + 1 < text.size() && text[at + 1] == '"')
        at = text.find('"', at + 2);
    return at;
}

} // namespace

std::string_view CsvCell::content(std::string& buffer) const {
    if (!isQuoted || text.find('"') == text.npos)
        return text;
    buffer.clear();
    for (size_t at = 0; at < text.size();) {
        const size_t quote = std::min(text.find('"', at), text.size());
        buffer += text.substr(at, quote + 1 - at);
        at = quote + 2;
    }
    return buffer;
}

const char* CsvRows::skipSpaces(const char* at) const {
    while (*at == ' ' || (*at == '\t' && m_syntax.separator != '\t'))
        ++at;
    return at;
}

const char* CsvRows::readQuoted(const char* at, CsvCell& cell) {
    const std::string_view rest(at + 1, m_end);
    const size_t length = closingQuote(rest, 0);
    if (length == rest.npos)
        throw LineError(ErrorKind::Truncated, m_nextLine,
                        fmt::format("opens a quote that is never closed, before {}", shown(rest)));
    cell = {rest.substr(0, length), true};
    const int64_t opened = m_nextLine;
    for (const char* c = rest.data(); *(c = endOfCell(c, '"')) != '"' || c != cell.text.end(); ++c)
        m_nextLine += *c == '\n' || (*c == '\r' && c[1] != '\n') ? 1 : 0;
    const char* after = cell.text.end() + 1;
    at = skipSpaces(after);
    if (m_syntax.separator == ' ' && at != after)
        return after;
    if (*at != m_syntax.separator && !isLineEnd(*at))
        throw LineError(
            ErrorKind::Damaged, opened,
            fmt::format("opens a quote whose end{} is followed by {}; a quote inside a cell must be doubled",
                        m_nextLine > opened
                            ? fmt::format(", {} later,", formatCount(m_nextLine - opened, "line"))
                            : "",
                        shown({at, endOfCell(at, m_syntax.separator)})));
    return at;
}

[[gnu::always_inline]] inline CsvCell& CsvRows::addCell() {
    if (m_count == m_cells.size()) {
        // One more may follow a separator at the end of the row.
        if (m_count > limits::tableColumns)
            throw LineError(ErrorKind::OverLimit, m_line,
                            fmt::format("has more cells than the limit of {} columns",
                                        formatCount(limits::tableColumns)));
        m_cells.emplace_back();
    }
    return m_cells[m_count++];
}

bool CsvRows::next() {
    if (m_at >= m_end)
        return false;
    m_line = m_nextLine;
    m_count = 0;
    const char separator = m_syntax.separator;
    const bool isPadded = m_syntax.trimsCells || separator == ' ';
    // A line "sep=" may name any character.
    const bool mayTakeNumbers = separator < '-' || separator > '9';
    const char* at = m_at;
    for (;; ++at) {
        if (isPadded) {
            at = skipSpaces(at);
            if (separator == ' ' && m_count > 0 && isLineEnd(*at))
                break;
        }
        CsvCell& cell = addCell();
        if (*at == '"' && m_syntax.hasQuotes) {
            at = readQuoted(at, cell);
        } else {
            const char* const begin = at;
            const PlainNumber number = mayTakeNumbers ? takePlainNumber(at) : PlainNumber{};
            if (*at == separator || isLineEnd(*at)) {
                cell = {{begin, at}, false, number};
            } else {
                at = endOfCell(at, separator);
                cell = {isPadded ? trimmed({begin, at}) : std::string_view(begin, at), false};
            }
        }
        if (isLineEnd(*at))
            break;
    }
    m_row = {m_at, at};
    m_at = at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
    ++m_nextLine;
    // As in numpy.loadtxt, a comment may follow the numbers.
    if (separator == ' ' && m_count > 1 && m_row.find('#') != m_row.npos) {
        const auto isRemark = [](const CsvCell& cell) { return !cell.isQuoted && cell.text == "#"; };
        m_count = std::ranges::find_if(cells().subspan(1), isRemark) - cells().begin();
    }
    return true;
}

size_t lastCsvRowEnd(std::string_view text, const CsvSyntax& syntax) {
    // A carriage return may be half of a line end.
    if (text.ends_with('\r'))
        text.remove_suffix(1);
    std::vector<std::pair<uint32_t, uint32_t>> quoted;
    for (size_t at = syntax.hasQuotes ? text.find('"') : text.npos; at != text.npos;
         at = text.find('"', at + 1)) {
        if (!opensCell(text, at, syntax))
            continue;
        const size_t close = closingQuote(text, at + 1);
        if (close == text.npos) {
            text = text.substr(0, at);
            break;
        }
        const std::string_view content = text.substr(at, close - at);
        if (content.find('\n') != text.npos || content.find('\r') != text.npos)
            quoted.emplace_back(at, close);
        at = close;
    }
    for (;;) {
        const size_t end = std::find_if(text.rbegin(), text.rend(), isLineEnd).base() - text.begin();
        while (!quoted.empty() && quoted.back().first >= end)
            quoted.pop_back();
        if (quoted.empty() || quoted.back().second < end)
            return end;
        text = text.substr(0, quoted.back().first);
    }
}

bool isEmptyRow(std::span<const CsvCell> cells) {
    return std::ranges::all_of(
        cells, [](const CsvCell& cell) { return !cell.isQuoted && trimmed(cell.text).empty(); });
}

} // namespace tg::text_table
