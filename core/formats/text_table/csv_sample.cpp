#include "core/formats/text_table/csv_sample.h"

#include <algorithm>
#include <map>

namespace tg::text_table {
namespace {

constexpr size_t mostSampleRows = 200;
constexpr int64_t mostSampleCells = 500'000;

CsvSample sampleUnder(std::string_view text, bool isWhole, const CsvSyntax& syntax) {
    CsvSample sample{syntax};
    std::map<int64_t, int64_t> rowsOfWidth;
    CsvRows rows(text, syntax);
    try {
        bool followsEmptyRow = false;
        for (int64_t counted = 0, cells = 0;
             counted < int64_t{mostSampleRows} && cells < mostSampleCells && rows.next();) {
            if (!isWhole && rows.nextOffset() == std::ssize(text))
                break;
            if (isEmptyRow(rows.cells())) {
                followsEmptyRow = true;
                continue;
            }
            SampleRow& row =
                sample.rows.emplace_back(SampleRow{.text = rows.text(),
                                                   .line = rows.line(),
                                                   .nextLine = rows.nextLine(),
                                                   .nextOffset = rows.nextOffset(),
                                                   .followsEmptyRow = std::exchange(followsEmptyRow, false)});
            row.cells.assign(rows.cells().begin(), rows.cells().end());
            for (const CsvCell& cell : row.cells)
                row.spellings.push_back(spellingOf(trimmed(cell.text)).bits);
            cells += row.width();
            if (row.beginsWith("#"))
                continue;
            ++counted;
            // In a tie the later rows win, as titles come first.
            if (const int64_t count = ++rowsOfWidth[row.width()]; count >= rowsOfWidth[sample.width])
                sample.width = row.width();
        }
    } catch (const LineError& error) {
        sample.fault = error;
    }
    if (sample.width == 0 && !sample.rows.empty())
        sample.width = sample.rows.back().width();
    return sample;
}

/// The longest run of rows that are cut into the same number of cells, and then how much of them is values.
std::pair<int64_t, int64_t> meritOf(const CsvSample& sample) {
    int64_t longest = 0;
    int64_t run = 0;
    int64_t valueBytes = 0;
    for (const SampleRow& row : sample.rows) {
        if (row.width() != sample.width || sample.width < 2) {
            run = row.beginsWith("#") ? run : 0;
            continue;
        }
        longest = std::max(longest, run += row.beginsWith("# ") ? 0 : 1);
        for (int64_t i = 0; i < row.width(); ++i)
            valueBytes += isValue(row.spellings[i]) ? std::ssize(row.cells[i].text) : 0;
    }
    return {longest, valueBytes};
}

/// Whether the rows are what a separator other than the usual one should give.
bool isConvincing(const CsvSample& sample) {
    const auto isCut = [&](const SampleRow& row) { return row.width() == sample.width; };
    const auto isComment = [](const SampleRow& row) { return row.beginsWith("#"); };
    const auto first = std::ranges::find_if(
        sample.rows, [&](const SampleRow& row) { return isCut(row) && !isComment(row); });
    if (sample.width < 2 || first == sample.rows.end())
        return false;
    const std::span table(first, sample.rows.end());
    if (2 * std::ranges::count_if(table, isCut) <=
        std::ssize(table) - std::ranges::count_if(table, isComment))
        return false;
    const auto holdsValues = [](const SampleRow& row) { return std::ranges::any_of(row.spellings, isValue); };
    const bool hasTitle = !std::all_of(sample.rows.begin(), first, isComment);
    if (sample.syntax.separator != ' ') // One column of lists, such as "a|b", has its name above it.
        return !hasTitle || first->followsEmptyRow || sample.width > 2 ||
               (!holdsValues(*first) && std::ranges::any_of(table, holdsValues));
    // Spaces are in most text, and between a date and its time.
    const auto isNumbers = [&](const SampleRow& row) {
        return 2 * std::ranges::count_if(row.spellings,
                                         [](Spellings bits) {
                                             return (bits & (spelt::Number | spelt::Nan | spelt::NaWord)) !=
                                                    0;
                                         }) >
               row.width();
    };
    return !hasTitle && 2 * std::ranges::count_if(table, isNumbers) >= std::ssize(table);
}

/// Whether there is a space beside every separator, as in "a, b" or "a , b".
bool isPaddedWithSpaces(const CsvSample& sample) {
    int64_t padded = 0;
    int64_t tight = 0;
    for (const SampleRow& row : sample.rows) {
        for (int64_t i = 1; i < row.width() && !row.beginsWith("#"); ++i) {
            const CsvCell& cell = row.cells[i];
            const char* const before = cell.text.data() - (cell.isQuoted ? 2 : 1);
            if (cell.isQuoted || !cell.text.empty())
                ++(*before == ' ' ? padded : tight);
        }
    }
    // A header or a title may be written otherwise than the rows.
    return padded > 0 && (tight == 0 || (tight < sample.width && padded >= 3 * (sample.width - 1)));
}

} // namespace

CsvSample sampleCsv(std::string_view text, bool isWhole, CsvSyntax usual, bool isStated) {
    const auto under = [&](char separator) {
        CsvSample sample = sampleUnder(text, isWhole, {separator, usual.hasQuotes, separator != ' '});
        return separator == ' ' || isPaddedWithSpaces(sample)
                   ? sample
                   : sampleUnder(text, isWhole, {separator, usual.hasQuotes});
    };
    CsvSample best = under(usual.separator);
    for (const char separator : isStated ? "" : std::string_view(",\t;| ")) {
        const bool occurs = text.find(separator) != text.npos;
        if (separator == usual.separator || !occurs ||
            (separator == ' ' && best.width > 1 && !best.rows.empty() && best.syntax.separator != '\t'))
            continue;
        CsvSample sample = under(separator);
        if (sample.rows.empty() && sample.fault && sample.fault->kind() == ErrorKind::OverLimit &&
            best.width < 2)
            return sample;
        if (isConvincing(sample) && meritOf(sample) > meritOf(best))
            best = std::move(sample);
    }
    return best;
}

} // namespace tg::text_table
