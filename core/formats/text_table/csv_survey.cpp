#include "core/formats/text_table/csv_survey.h"

#include "core/formats/text_table/csv_strip.h"
#include "core/work/runtime.h"

#include <QRegularExpression>
#include <simdjson.h>

#include <algorithm>

namespace tg::text_table {
namespace {

/// Whether the point of a plain number cannot be one between thousands, or that no longer matters.
[[gnu::always_inline]] inline bool isDecimalPoint(int64_t decimals, Spellings known) {
    return decimals != 3 || (known & spelt::DecimalPoint) != 0;
}

/// What some plain numbers add to a column.
struct PlainNumbers {
    static constexpr Spellings fraction = spelt::Real | spelt::Fraction | spelt::DecimalPoint;

    Spellings spellings = 0;
    int64_t count = 0;
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;

    [[gnu::always_inline]] void addInteger(int64_t value) {
        spellings |= spelt::Integer | (value < 0 ? spelt::Negative : 0);
        min = std::min(min, value);
        max = std::max(max, value);
        ++count;
    }
    [[gnu::always_inline]] void addFraction() {
        spellings |= fraction;
        ++count;
    }
    [[gnu::always_inline]] void addTo(ColumnSurvey& column) const {
        column.spellings |= spellings;
        column.min = std::min(column.min, min);
        column.max = std::max(column.max, max);
        column.values += count;
        column.written += count;
        column.hasBareCell |= count > 0;
    }
};

/// False for a cell that needs more than this.
[[gnu::always_inline]] inline bool addPlainNumber(ColumnSurvey& column, const CsvCell& cell) {
    if (cell.number.whole == 0 || !isDecimalPoint(cell.number.decimals, column.spellings))
        return false;
    PlainNumbers one;
    if (cell.number.decimals == 0)
        one.addInteger(plainInteger(cell.text, cell.number));
    else
        one.addFraction();
    one.addTo(column);
    return true;
}

void countBareWord(ColumnSurvey& column, std::string_view text, Spellings bits) {
    const auto isCapital = [](char c) { return c >= 'A' && c <= 'Z'; };
    if (bits == spelt::Text) {
        column.codes += text.size() == 2 && std::ranges::all_of(text, isCapital) ? 1 : 0;
    } else if ((bits & (spelt::NaWord | spelt::Nan)) != 0 && isMissingWord(text)) {
        ++column.missingWords;
        column.nas += text == "NA" ? 1 : 0;
        column.nans += bits == spelt::Nan ? 1 : 0;
    }
}

void addCell(ColumnSurvey& column, const CsvCell& cell, int64_t line, char separator) {
    const auto [bits, number] = spellingOf(trimmed(cell.text));
    if ((bits & ~column.spellings) != 0) {
        // The usual kinds need no example, and a wide table would have very many.
        constexpr Spellings usual = spelt::Integer | spelt::Negative | spelt::Real | spelt::Fraction |
                                    spelt::DecimalPoint | spelt::Blank;
        if (const Spellings added = bits & ~column.spellings & ~usual)
            column.firsts.emplace_back(added, Example{line, shown(cell.text)});
        column.spellings |= bits;
    }
    if ((bits & (spelt::Integer | spelt::ZonedTime)) != 0) {
        column.min = std::min(column.min, number);
        column.max = std::max(column.max, number);
    }
    if ((bits & (spelt::Blank | spelt::NaWord | spelt::Text)) == 0) {
        ++column.values;
        ++column.written;
    } else {
        column.texts += bits == spelt::Text ? 1 : 0;
        column.written += isAlwaysMissing(cell) ? 0 : 1;
        if (std::ssize(cell.text) > limits::cellBytes)
            throw LineError(ErrorKind::OverLimit, line, "has a cell over the limit of 256 MiB");
    }
    if (!cell.isQuoted && !isAlwaysMissing(cell))
        countBareWord(column, cell.text, bits);
    if (!column.hasBareCell && !cell.text.empty() && !isAlwaysMissing(cell))
        column.hasBareCell =
            !cell.isQuoted || (bits != spelt::Text && cell.text.find(separator) != cell.text.npos);
}

void keepFirst(Example& kept, const Example& found, int64_t firstLine) {
    if (!kept && found)
        kept = {firstLine + found.line, found.text};
}

void mergeColumn(ColumnSurvey& whole, const ColumnSurvey& part, int64_t firstLine) {
    for (const auto& [bits, example] : part.firsts) {
        if (const Spellings added = bits & ~whole.spellings)
            whole.firsts.emplace_back(added, Example{firstLine + example.line, example.text});
    }
    whole.spellings |= part.spellings;
    whole.values += part.values;
    whole.texts += part.texts;
    whole.written += part.written;
    whole.missingWords += part.missingWords;
    whole.nas += part.nas;
    whole.nans += part.nans;
    whole.codes += part.codes;
    whole.min = std::min(whole.min, part.min);
    whole.max = std::max(whole.max, part.max);
    whole.hasBareCell |= part.hasBareCell;
}

bool isLabelledAsTotals(std::span<const CsvCell> cells) {
    static const QRegularExpression label(
        QStringLiteral(
            R"(^((grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計)( \(?\w+\)?)?:?$)"),
        QRegularExpression::CaseInsensitiveOption);
    const auto first =
        std::ranges::find_if(cells, [](const CsvCell& cell) { return !trimmed(cell.text).empty(); });
    return first != cells.end() && first->text.size() < 32 && !isValue(spellingOf(first->text).bits) &&
           label.match(QString::fromUtf8(trimmed(first->text))).hasMatch();
}

/// Finds the footer in the last block, and says where it begins.
int64_t cutFooter(std::string_view text, const CsvLayout& layout, bool takesTotals, CsvFooter& footer) {
    struct Row {
        int64_t offset;
        int64_t line;
        RowKind kind;
        bool isLoneText;
    };
    std::vector<Row> all;
    CsvRows rows(text, layout.syntax);
    try {
        for (int64_t offset = 0; rows.next(); offset = rows.nextOffset()) {
            const CsvCell& first = rows.cells()[0];
            all.push_back(
                {offset, rows.line(), kindOf(rows, layout),
                 layout.width > 1 && rows.cells().size() == 1 && spellingOf(first.text).bits == spelt::Text});
        }
    } catch (const LineError&) { // An earlier row may have a fault too.
        return std::ssize(text);
    }
    const auto read = [&](const Row& row) {
        CsvRows one(text.substr(row.offset), layout.syntax);
        one.next();
        return one;
    };
    // Without an empty row above it, a lone cell may be a row that was cut short.
    size_t end = all.size();
    for (size_t at = end; at > 0 && (all[at - 1].kind != RowKind::Values || all[at - 1].isLoneText); --at) {
        if (all[at - 1].kind == RowKind::Blank || all[at - 1].kind == RowKind::Empty)
            end = at - 1;
    }
    if (end > 0 && layout.width > 1 && std::ssize(read(all[end - 1]).cells()) == layout.width) {
        if (const CsvRows last = read(all[end - 1]); isLabelledAsTotals(last.cells())) {
            footer.totalRow = {all[end - 1].line, shown(last.text())};
            for (const CsvCell& cell : takesTotals ? last.cells() : std::span<const CsvCell>())
                footer.totals.emplace_back(trimmed(cell.text));
            for (end -= takesTotals ? 1 : 0; end > 0 && all[end - 1].kind != RowKind::Values;)
                --end;
        }
    }
    for (const Row& row : std::span(all).subspan(end)) {
        if (row.kind == RowKind::Values || row.kind == RowKind::Comment)
            footer.lines.emplace_back(row.line, read(row).text());
        else if (row.kind == RowKind::Empty && footer.emptyRows++ == 0)
            footer.firstEmptyRow = {row.line, shown(read(row).text())};
    }
    if (!footer.lines.empty())
        footer.emptyRows = 0;
    return end < all.size() ? all[end].offset : std::ssize(text);
}

void surveyColumn(const CsvStrip& strip, int64_t number, int64_t line, char separator, ColumnSurvey& column) {
    NumberColumn numbers;
    for (int64_t first = 0; first < strip.rows(); first += NumberColumn::mostRows) {
        const int64_t rows = strip.readNumbers(first, number, false, numbers);
        if (numbers.areAllFractions && (column.spellings & spelt::DecimalPoint) != 0) {
            PlainNumbers{PlainNumbers::fraction, rows}.addTo(column);
            continue;
        }
        for (int64_t i = 0; i < rows; ++i) {
            PlainNumbers run{column.spellings};
            for (; i < rows && numbers.decimals[i] != NumberColumn::notRead; ++i) {
                if (numbers.decimals[i] == 0)
                    run.addInteger(static_cast<int64_t>(numbers.values[i]));
                else if (isDecimalPoint(numbers.decimals[i], run.spellings))
                    run.addFraction();
                else
                    break;
            }
            run.addTo(column);
            if (i == rows)
                break;
            if (const CsvCell cell = strip.cellAt(first + i, number); !addPlainNumber(column, cell))
                addCell(column, cell, line + first + i, separator);
        }
    }
}

/// Gives the number of lines.
int64_t surveyRows(std::string_view text, const CsvLayout& layout, CsvSurvey& survey) {
    survey.columns.resize(layout.width);
    const bool isAllUtf8 = simdjson::validate_utf8(text.data(), text.size());
    std::function<void(const CsvStrip&, int64_t)> takeStrip;
    if (isAllUtf8)
        takeStrip = [&](const CsvStrip& strip, int64_t line) {
            for (int64_t i = 0; i < layout.width; ++i)
                surveyColumn(strip, i, line, layout.syntax.separator, survey.columns[i]);
            survey.rows += strip.rows();
        };
    return forEachStripOrRow(text, layout, takeStrip, [&](const CsvRows& rows) {
        const RowKind kind = kindOf(rows, layout);
        if (kind != RowKind::Values) {
            Example& first = kind == RowKind::Empty ? survey.emptyRow : survey.comment;
            if (kind != RowKind::Blank && !first)
                first = {rows.line(), shown(rows.text())};
            survey.rows += kind == RowKind::Empty ? 1 : 0;
            return;
        }
        if (std::ssize(rows.cells()) != layout.width)
            throw LineError(ErrorKind::Damaged, rows.line(),
                            fmt::format("has {}, but line {} has {}: {}",
                                        formatCount(std::ssize(rows.cells()), "cell"), layout.widthLine,
                                        formatCount(layout.width), shown(rows.text())));
        ColumnSurvey* column = survey.columns.data();
        for (const CsvCell& cell : rows.cells()) {
            if (!addPlainNumber(*column, cell))
                addCell(*column, cell, rows.line(), layout.syntax.separator);
            ++column;
            if (!isAllUtf8 && !survey.notUtf8 && !isUtf8(cell.text))
                survey.notUtf8 = {rows.line(), shown(cell.text)};
        }
        ++survey.rows;
    });
}

} // namespace

Example ColumnSurvey::firstOf(Spellings bits) const {
    const auto found =
        std::ranges::find_if(firsts, [&](const auto& first) { return (first.first & bits) != 0; });
    return found != firsts.end() ? found->second : Example{};
}

CsvSurvey surveyCsv(const ByteSource& text, const CsvLayout& layout, bool takesTotals, Job& job) {
    CsvSurvey whole;
    whole.columns.resize(layout.width);
    // Each column has a cost in each block, so a wide table has larger ones.
    const int64_t mostBytes = std::clamp(job.runtime().tileBudget() / 2, 64 * KiB, 32 * MiB);
    Scan scan{layout.offset, layout.firstLine, std::min(std::max(MiB, layout.width * KiB), mostBytes)};
    scan.lastRowEnd = [&](std::string_view start) { return lastCsvRowEnd(start, layout.syntax); };
    scan.survey = [&](std::string_view block, bool isLast) {
        const auto part = std::make_shared<CsvSurvey>();
        if (isLast)
            block = block.substr(0, cutFooter(block, layout, takesTotals, part->footer));
        BlockSurvey found{.bytes = std::ssize(block), .lines = surveyRows(block, layout, *part)};
        found.rows = part->rows;
        found.merge = [&whole, part](int64_t firstLine) {
            for (size_t i = 0; i < whole.columns.size(); ++i)
                mergeColumn(whole.columns[i], part->columns[i], firstLine);
            whole.rows += part->rows;
            keepFirst(whole.emptyRow, part->emptyRow, firstLine);
            keepFirst(whole.comment, part->comment, firstLine);
            keepFirst(whole.notUtf8, part->notUtf8, firstLine);
            whole.footer = part->footer;
            for (Example* example : {&whole.footer.firstEmptyRow, &whole.footer.totalRow})
                example->line += *example ? firstLine : 0;
            for (auto& [line, content] : whole.footer.lines)
                line += firstLine;
        };
        return found;
    };
    whole.blocks = scanBlocks(text, scan, job);
    return whole;
}

} // namespace tg::text_table
