#include "core/formats/text_table/csv_layout.h"

#include "core/formats/text_table/csv_sample.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>

namespace tg::text_table {
namespace {

constexpr Spellings absent = spelt::Blank | spelt::NaWord;

/// Digits with zeros before them are text, but no column's name.
bool isCode(const CsvCell& cell) {
    return !cell.text.empty() && cell.text.find_first_not_of("0123456789") == cell.text.npos;
}

/// Tells titles, the header and the values apart in the first rows.
class LayoutFinder {
public:
    LayoutFinder(const CsvSample& sample, int64_t firstLine)
        : m_sample(sample), m_rows(sample.rows), m_firstLine(firstLine) {
        while (m_firstUnmarked < std::ssize(m_rows) && m_rows[m_firstUnmarked].beginsWith("#"))
            ++m_firstUnmarked;
        m_columns.resize(sample.width);
        for (const SampleRow& row : m_rows) {
            for (int64_t i = 0; row.width() == sample.width && !row.beginsWith("# ") && i < sample.width;
                 ++i) {
                m_columns[i].values += isValue(row.spellings[i]) || isCode(row.cells[i]) ? 1 : 0;
                m_columns[i].bareValues += isValue(row.spellings[i]) && !row.cells[i].isQuoted ? 1 : 0;
                m_columns[i].texts += row.spellings[i] == spelt::Text && !isCode(row.cells[i]) ? 1 : 0;
            }
        }
    }

    CsvLayout find(int64_t offset) {
        const size_t first = firstRowOfTable();
        const SampleRow& row = m_rows[first];
        m_layout = {.syntax = m_sample.syntax,
                    .offset = offset,
                    .firstLine = m_firstLine,
                    .width = row.width(),
                    .widthLine = lineOf(row)};
        const std::span below = m_rows.subspan(first + 1);
        const bool isNamed = isHeader(row, below);
        keepTitles(first, isNamed);
        if (isNamed)
            takeNames(row, below);
        if (isNamed && below.size() > 1 && isClearHeader(below[0]) &&
            contrastOf(below[0]).filled > contrastOf(row).filled)
            warn(below[0], "is taken for a row of values, though it could be the names of the columns");
        if (const SampleRow* above = isNamed ? &row : first > 0 ? &m_rows[first - 1] : nullptr) {
            m_layout.offset += above->nextOffset;
            m_layout.firstLine += above->nextLine;
        }
        m_layout.startsWithValues = holdsValues(0);
        judge(m_rows.subspan(first), first);
        return std::move(m_layout);
    }

private:
    struct Column {
        int64_t values = 0;
        int64_t bareValues = 0;
        int64_t texts = 0;
    };
    /// How a row differs from the others in the columns that hold values.
    struct Contrast {
        int64_t names = 0;
        int64_t values = 0;
        int64_t filled = 0; ///< In all columns.
    };

    int64_t lineOf(const SampleRow& row) const { return m_firstLine + row.line; }

    bool holdsValues(int64_t column) const {
        // Two cells of text may be a title and a name.
        return column < m_sample.width && m_columns[column].values > 0 &&
               m_columns[column].values + 1 >= m_columns[column].texts;
    }

    /// R leaves out the name of the first column.
    bool lacksFirstName(const SampleRow& row) const {
        return row.width() + 1 == m_sample.width && row.width() > 1 && !hasTrailingSeparators();
    }

    bool hasTrailingSeparators() const { return m_columns.back().values == 0 && m_columns.back().texts == 0; }

    Contrast contrastOf(const SampleRow& row) const {
        Contrast contrast;
        for (int64_t i = 0, shift = lacksFirstName(row) ? 1 : 0; i < row.width(); ++i) {
            contrast.filled += row.spellings[i] != spelt::Blank ? 1 : 0;
            if (!holdsValues(i + shift) || row.spellings[i] == spelt::Blank)
                continue;
            const Column& column = m_columns[i + shift];
            const bool isQuotedAlone =
                row.cells[i].isQuoted &&
                (column.bareValues > 0 ||
                 (column.values == 1 && column.texts > 0 && isValue(row.spellings[i]))) &&
                row.cells[i].text.find(m_sample.syntax.separator) == std::string_view::npos;
            if (isQuotedAlone || (row.spellings[i] == spelt::Text && !isCode(row.cells[i])))
                ++contrast.names;
            else if ((row.spellings[i] & absent) == 0)
                ++contrast.values;
        }
        // pandas gives its index no name.
        if (row.spellings[0] == spelt::Blank && contrast.filled + 1 == row.width())
            ++contrast.filled;
        return contrast;
    }

    bool fitsWidth(const SampleRow& row) const {
        return row.width() == m_sample.width || lacksFirstName(row) ||
               (row.width() + 1 == m_sample.width && hasTrailingSeparators()) ||
               (row.width() == m_sample.width + 1 && row.spellings.back() == spelt::Blank);
    }

    bool isClearHeader(const SampleRow& row) const {
        const Contrast contrast = contrastOf(row);
        return fitsWidth(row) && contrast.names > 0 && contrast.values == 0;
    }

    /// A title keeps to the first few cells, or has an empty row below it.
    bool spansTable(const SampleRow& row, const SampleRow& next) const {
        const int64_t filled = contrastOf(row).filled;
        return row.width() == m_sample.width && filled > 2 && !next.followsEmptyRow &&
               (2 * filled > row.width() || row.spellings.back() != spelt::Blank) &&
               std::ranges::none_of(row.spellings, isValue);
    }

    bool isComment(size_t number) const {
        const SampleRow& row = m_rows[number];
        if (!row.beginsWith("#") || (row.spellings[0] & absent) != 0)
            return false;
        if (row.width() != m_sample.width)
            return true;
        // It may be a name, as in "#,Name" or "# of items,name", or a colour.
        const auto next = m_rows.begin() + m_firstUnmarked;
        if (next == m_rows.end())
            return false;
        if (&*next != &row + 1 && holdsValues(0))
            return true;
        return isClearHeader(*next) ||
               ((row.beginsWith("# ") || row.width() == 1) && std::ranges::all_of(next->spellings, isValue));
    }

    size_t firstRowOfTable() const {
        constexpr size_t mostTitles = 50;
        size_t first = 0;
        while (first + 1 < m_rows.size() && isComment(first))
            ++first;
        // The header is the fullest row of names, if all above it is sparser and unlike the values.
        int64_t fullest = 0;
        std::optional<size_t> header;
        for (size_t number = first; number + 1 < std::min(m_rows.size(), first + mostTitles); ++number) {
            const Contrast contrast = contrastOf(m_rows[number]);
            if (isClearHeader(m_rows[number]) && contrast.filled > fullest)
                header = number;
            else if (m_rows[number].width() == m_sample.width && contrast.values > 0 &&
                     (header || contrast.filled > 2))
                break;
            if (header == number && spansTable(m_rows[number], m_rows[number + 1]))
                break;
            if (fitsWidth(m_rows[number]) || isValue(m_rows[number].spellings[0]))
                fullest = std::max(fullest, contrast.filled);
        }
        if (header)
            return *header;
        // With no such sign, only lone cells of text are titles.
        size_t after = first;
        while (after + 1 < m_rows.size() && after < first + mostTitles && m_sample.width > 1 &&
               m_rows[after].spellings[0] == spelt::Text && contrastOf(m_rows[after]).filled == 1)
            ++after;
        // A name above "1,5" is not one, and "x,," above values is a row with gaps.
        const Contrast next = contrastOf(m_rows[after]);
        if (m_rows[after].followsEmptyRow ||
            (next.filled > 2 && (m_rows[first].width() == 1 || next.values == 0)))
            return after;
        return first;
    }

    template <typename... Args>
    void warn(const SampleRow& row, fmt::format_string<Args...> format, Args&&... args) {
        m_layout.warnings.emplace_back(ErrorKind::Unsupported,
                                       fmt::format("line {}, {}, {}", lineOf(row), shown(row.text),
                                                   fmt::format(format, std::forward<Args>(args)...)));
    }

    /// Whether its cells from `first` on are integers that rise by one from a start within these bounds.
    static bool counts(const SampleRow& row, int64_t first, int64_t least, int64_t most) {
        const int64_t start = first < row.width() ? integerOf(row.cells[first].text).value_or(-1) : -1;
        for (int64_t i = first; start >= least && start <= most && i < row.width(); ++i) {
            if (integerOf(row.cells[i].text) != start + i - first)
                return false;
        }
        return start >= least && start <= most;
    }

    /// Whether the cell is a year or another integer that is out of place above the numbers of its column.
    static bool isNumberAsName(const SampleRow& row, int64_t column, std::span<const SampleRow> below) {
        const auto isBetween = [&](const SampleRow& one, int64_t least, int64_t most) {
            const std::optional<double> value = realOf(trimmed(one.cells[column].text));
            return value && *value >= static_cast<double>(least) && *value <= static_cast<double>(most);
        };
        int64_t numbers = 0;
        int64_t fractions = 0;
        int64_t nearYears = 0;
        for (const SampleRow& later : below) {
            if (column >= later.width() || (later.spellings[column] & spelt::Number) == 0)
                continue;
            ++numbers;
            fractions += (later.spellings[column] & spelt::Real) != 0 ? 1 : 0;
            nearYears += isBetween(later, 1500, 2500) ? 1 : 0;
        }
        if ((row.spellings[column] & spelt::Integer) == 0)
            return false;
        if (isBetween(row, 1800, 2200))
            return 2 * fractions > numbers || (numbers >= 5 && nearYears == 0);
        return numbers >= 3 && fractions == numbers;
    }

    /// As in "state,2022": text beside distinct integers, all of which are unlike what is below them.
    static bool hasNumbersAsNames(const SampleRow& row, std::span<const SampleRow> below) {
        std::set<std::string_view> numbers;
        for (int64_t i = 0; i < row.width(); ++i) {
            if (isValue(row.spellings[i]) &&
                (!isNumberAsName(row, i, below) || !numbers.insert(row.cells[i].text).second))
                return false;
        }
        return !numbers.empty() && std::ranges::count(row.spellings, spelt::Text) > 0 &&
               std::ranges::none_of(
                   row.cells,
                   [&](const CsvCell& cell) { return isCode(cell) && !numbers.contains(cell.text); }) &&
               !resemblesValues(row, below);
    }

    /// For a first row that has numbers where the others do.
    bool isHeaderOfNumbers(const SampleRow& row, std::span<const SampleRow> below) {
        const auto all = [&](const auto& holds) {
            return !below.empty() && std::ranges::all_of(below, holds);
        };
        const auto isIndexed = [&](const SampleRow& later) {
            return later.spellings[0] == spelt::Text ||
                   later.cells[0].text == std::to_string(&later - below.data());
        };
        if (row.width() > 1 && row.spellings[0] == spelt::Blank && contrastOf(row).filled == row.width() &&
            all(isIndexed))
            return true;
        const auto isOfFloats = [&](const SampleRow& later) {
            return std::ranges::none_of(later.spellings,
                                        [](Spellings bits) { return (bits & spelt::Integer) != 0; });
        };
        const int64_t texts = std::ranges::find_if(row.spellings, isValue) - row.spellings.begin();
        const bool areDefaults = counts(row, 0, 0, 0);
        if ((areDefaults && all(isOfFloats)) || hasNumbersAsNames(row, below) ||
            (texts > 0 && texts + 1 < row.width() && counts(row, texts, 1800, 2200) && !below.empty() &&
             !counts(below[0], texts, 1800, 2200))) {
            warn(row, "is taken for the names of the columns, though it could be a row of values");
            return true;
        }
        const auto isIntegerAboveFloats = [&](int64_t i) {
            return (row.spellings[i] & spelt::Integer) != 0 && all([&](const SampleRow& later) {
                       return i < later.width() && (later.spellings[i] & spelt::Real) != 0;
                   });
        };
        const bool countsOn = !below.empty() && counts(below[0], 0, row.width(), row.width());
        if ((areDefaults && row.width() > 1 && !below.empty() && !countsOn) ||
            (texts > 0 && isIntegerAboveFloats(row.width() - 1)))
            warn(row, "is taken for a row of values, though it could be the names of the columns");
        return false;
    }

    /// Whether a cell recurs below, or is a path like those below.
    static bool resemblesValues(const SampleRow& row, std::span<const SampleRow> below) {
        return std::ranges::any_of(below, [&](const SampleRow& later) {
            for (int64_t i = 0; i < std::min(row.width(), later.width()); ++i) {
                const std::string_view name = row.cells[i].text;
                const size_t dot = name.rfind('.');
                if (!name.empty() && (later.cells[i].text == name ||
                                      (dot != name.npos && later.cells[i].text.ends_with(name.substr(dot)))))
                    return true;
            }
            return false;
        });
    }

    bool isHeader(const SampleRow& row, std::span<const SampleRow> below) {
        const Contrast contrast = contrastOf(row);
        if (contrast.names > 0) {
            if (contrast.values > 0)
                warn(row, "is taken for the names of the columns, though it could be a row of values");
            return true;
        }
        const auto isName = [&](const CsvCell& cell) {
            return row.spellings[&cell - row.cells.data()] == spelt::Text ||
                   (cell.isQuoted && !cell.text.empty());
        };
        // With nothing below it, or nothing but text, a row is all that shows its columns to hold values.
        const auto isAlone = [&](const Column& column) { return column.values <= 1; };
        if (contrast.values > 0 && (below.empty() || !std::ranges::all_of(m_columns, isAlone) ||
                                    std::ranges::none_of(row.cells, isName)))
            return below.empty() ? std::ranges::all_of(row.cells, isName) &&
                                       std::ranges::count(row.spellings, spelt::Text) > 0
                                 : isHeaderOfNumbers(row, below);
        if (std::ranges::none_of(row.cells, isName) && std::ranges::none_of(row.spellings, isValue))
            return false;
        for (int64_t i = 0; contrast.values == 0 && i < row.width(); ++i) {
            // A gap above values, beside text above text.
            if (holdsValues(i) && (row.spellings[i] & absent) != 0 &&
                (i > 0 || row.spellings[0] != spelt::Blank))
                return false;
        }
        if (resemblesValues(row, below))
            warn(row, "is taken for the names of the columns, though it could be a row of values");
        return true;
    }

    void keepTitles(size_t count, bool hasHeader) {
        constexpr size_t mostKept = 1000;
        bool isDoubtful = false;
        for (size_t number = 0; number < count; ++number) {
            const SampleRow& row = m_rows[number];
            const bool isRemark = row.beginsWith("#");
            const int64_t filled = contrastOf(row).filled;
            std::string buffer;
            m_layout.attributes.emplace_back(
                fmt::format("line {}", lineOf(row)),
                filled == 1 && row.spellings[0] != spelt::Blank ? row.cells[0].content(buffer) : row.text);
            if (!isRemark && (!hasHeader || filled > 1) && !std::exchange(isDoubtful, true))
                warn(row, "is taken for a title above the table, which begins on line {}",
                     lineOf(m_rows[count]));
        }
        m_layout.attributes.abbreviate(mostKept);
    }

    void takeNames(const SampleRow& row, std::span<const SampleRow> below) {
        std::string buffer;
        for (const CsvCell& cell : row.cells) {
            m_layout.names.emplace_back(cell.isQuoted ? cell.content(buffer) : trimmed(cell.text));
            m_layout.areNamesQuoted.push_back(cell.isQuoted);
            m_layout.hasBareName |= !cell.isQuoted && !cell.text.empty();
        }
        if (below.empty() || row.width() == m_sample.width || !fitsWidth(row))
            return;
        if (lacksFirstName(row)) {
            if (!isClearHeader(row))
                return;
            m_layout.names.emplace(m_layout.names.begin());
            m_layout.areNamesQuoted.insert(m_layout.areNamesQuoted.begin(), row.cells[0].isQuoted);
            warn(row, "has one name too few, so the first column is taken to have none");
        }
        m_layout.width = m_sample.width;
        m_layout.names.resize(m_sample.width);
        m_layout.areNamesQuoted.resize(m_sample.width);
        m_layout.widthLine = lineOf(*std::ranges::find(m_rows, m_sample.width, &SampleRow::width));
    }

    void judge(std::span<const SampleRow> table, size_t first) {
        Spellings all = 0;
        int64_t cells = 0;
        for (const SampleRow& row : table.subspan(m_layout.hasHeader() ? 1 : 0)) {
            if (row.beginsWith("#"))
                continue;
            if (row.width() != m_layout.width)
                return;
            cells += row.width();
            for (const Spellings bits : row.spellings)
                all |= bits;
        }
        const auto titles = std::ranges::count_if(m_rows.first(first),
                                                  [](const SampleRow& row) { return !row.beginsWith("#"); });
        const bool isNumbers = (all & (spelt::Text | spelt::Time)) == 0 && isValue(all);
        const bool isCut = m_layout.width > 1 && m_layout.syntax.separator != ' ';
        m_layout.isPlainTable =
            titles < std::ssize(table) &&
            ((isNumbers && cells > 1) ||
             (isCut && isValue(all) && table.size() >= (isClearHeader(table[0]) ? 2 : 3)) ||
             (isCut && table.size() >= 3 && titles == 0 && !m_layout.syntax.trimsCells &&
              std::ranges::none_of(table[0].spellings, [](Spellings bits) { return bits == spelt::Blank; })));
        m_layout.isFloatMatrix = isNumbers && cells > 1 && titles == 0 && !m_layout.hasHeader() &&
                                 (all & (spelt::Real | spelt::Complex | spelt::Nan)) != 0 &&
                                 (all & spelt::Bool) == 0;
    }

    const CsvSample& m_sample;
    std::span<const SampleRow> m_rows;
    int64_t m_firstLine;
    std::vector<Column> m_columns;
    int64_t m_firstUnmarked = 0; ///< The first row that does not begin with '#'.
    CsvLayout m_layout;
};

/// The length of Excel's first line "sep=;", which sets the separator, or 0.
size_t takeSeparatorLine(std::string_view text, CsvSyntax& syntax) {
    const size_t end = text.find_first_of("\r\n");
    std::string_view line = text.substr(0, end);
    if (line.size() == 7 && line.starts_with('"') && line.ends_with('"'))
        line = line.substr(1, 5);
    if (end == text.npos || line.size() != 5 || !line.starts_with("sep=") || line[4] == '"')
        return 0;
    syntax.separator = line[4];
    return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

} // namespace

CsvLayout findCsvLayout(const TextFile& text, CsvSyntax usual, int64_t mostBytes, Job& job) {
    for (int64_t wanted = 64 * KiB;; wanted = std::min(8 * wanted, mostBytes)) {
        job.checkCancelled();
        const Bytes start = readPadded(*text.bytes, text.begin, wanted, job);
        const bool isWhole = start.size() < wanted;
        const size_t stated = takeSeparatorLine(start.text(), usual);
        const int64_t firstLine = stated > 0 ? 2 : 1;
        const CsvSample sample = sampleCsv(start.text().substr(stated), isWhole, usual, stated > 0);
        const auto rows =
            std::ranges::count_if(sample.rows, [](const SampleRow& row) { return !row.beginsWith("#"); });
        const bool isTooWide = sample.fault && sample.fault->kind() == ErrorKind::OverLimit;
        // More text can close a quote, but mends nothing else.
        const bool mayGrow = !isWhole && (!sample.fault || sample.fault->kind() == ErrorKind::Truncated);
        if (mayGrow && wanted < mostBytes && rows < (wanted < 4 * MiB ? 20 : 2))
            continue;
        if (isTooWide || (sample.fault && sample.rows.empty()))
            throw sample.fault->inFile(firstLine);
        if (!isWhole && sample.rows.empty())
            fail(ErrorKind::OverLimit, "no row ends within the limit of {}", formatBytes(limits::cellBytes));
        if (sample.rows.empty())
            fail(ErrorKind::Unrecognised, "it holds nothing but empty rows");
        CsvLayout layout = LayoutFinder(sample, firstLine).find(text.begin + static_cast<int64_t>(stated));
        layout.isPlainTable &= !sample.fault || !isWhole;
        return layout;
    }
}

RowKind unusualKindOf(const CsvRows& row, const CsvLayout& layout) {
    const std::span<const CsvCell> cells = row.cells();
    const bool fits = std::ssize(cells) == layout.width;
    if (isEmptyRow(cells)) // With one column, a blank line is how polars writes a missing value.
        return fits && (layout.width > 1 || layout.hasHeader()) ? RowKind::Empty : RowKind::Blank;
    const std::string_view first = trimmed(cells[0].text);
    if (cells[0].isQuoted || !first.starts_with('#') || row.nextLine() > row.line() + 1 ||
        spellingOf(first).bits == spelt::NaWord)
        return RowKind::Values;
    const bool isSpaced = first == "#" || first.starts_with("# ");
    // Elsewhere it may be a colour or a tag, in a row that is ragged.
    return (layout.startsWithValues && !fits) || (isSpaced && (layout.startsWithValues || !fits))
               ? RowKind::Comment
               : RowKind::Values;
}

} // namespace tg::text_table
