#include "core/formats/text_table/csv_columns.h"

#include "core/formats/text_table/csv_strip.h"
#include "core/formats/text_table/parsed_table.h"

#include <QRegularExpression>

#include <algorithm>

namespace tg::text_table {
namespace {

/// What the columns together say about how the file was written.
struct Habits {
    char separator = ',';
    bool hasBareCells = false;
    bool hasBareText = false;
    bool hasDecimalPoints = false;
    bool hasDecimalCommas = false;
};

bool has(const ColumnSurvey& column, Spellings bits) {
    return (column.spellings & bits) != 0;
}

CsvColumn textColumn(const Example& cause = {}, std::string_view reason = {}) {
    CsvColumn column{.type = ColumnType{.dtype = DType::String}};
    if (cause)
        column.note = fmt::format("it is text, because line {} holds {}, {}", cause.line, cause.text, reason);
    return column;
}

CsvColumn timeColumn(const ColumnSurvey& survey) {
    if (has(survey, spelt::ZonedTime) && has(survey, spelt::Date | spelt::LocalTime))
        return textColumn(survey.firstOf(spelt::Date | spelt::LocalTime),
                          "which lacks the zone that other times have");
    if (has(survey, spelt::Nanoseconds) && has(survey, spelt::FarYear))
        return textColumn(survey.firstOf(spelt::FarYear), "which a count of nanoseconds cannot reach");
    using Unit = std::pair<std::string_view, int64_t>;
    const auto [unit, ticks] = has(survey, spelt::Nanoseconds)                    ? Unit{"ns", 1'000'000'000}
                               : has(survey, spelt::Microseconds)                 ? Unit{"us", 1'000'000}
                               : has(survey, spelt::Milliseconds)                 ? Unit{"ms", 1'000}
                               : has(survey, spelt::LocalTime | spelt::ZonedTime) ? Unit{"s", 1}
                                                                                  : Unit{"D", 0};
    const auto number = static_cast<int>(std::ranges::find(timeUnits, unit) - timeUnits.begin());
    CsvColumn column{.type =
                         ColumnType{.dtype = static_cast<DType>(static_cast<int>(DType::DateTime) + number)},
                     .ticksPerSecond = ticks};
    if (has(survey, spelt::ZonedTime))
        column.timeZone = survey.min != survey.max || survey.min == 0
                              ? "UTC"
                              : fmt::format("{}{:02}:{:02}", survey.min < 0 ? '-' : '+',
                                            std::abs(survey.min) / 60, std::abs(survey.min) % 60);
    return column;
}

/// Settles what the points and commas in its numbers mean. Text if that cannot be known.
CsvColumn readingOfMarks(const ColumnSurvey& survey, const Habits& habits) {
    const bool saysPoint = has(survey, spelt::DecimalPoint | spelt::CommaGroups);
    const bool saysComma = has(survey, spelt::DecimalComma | spelt::PointGroups);
    const bool writesCommas = habits.hasDecimalCommas && !habits.hasDecimalPoints;
    const Example comma = survey.firstOf(spelt::DecimalComma | spelt::PointGroups);
    if (saysPoint && saysComma)
        return textColumn(comma, "while other cells use points and commas the other way round");
    if (has(survey, spelt::SpaceGroups) && !has(survey, spelt::Fraction))
        return textColumn(survey.firstOf(spelt::SpaceGroups), "which may be one number or several");
    if (saysComma) {
        const bool isSure = has(survey, spelt::DecimalComma) &&
                            (has(survey, spelt::PointGroups | spelt::SpaceGroups | spelt::OtherMarks) ||
                             habits.separator == ';');
        if (isSure || writesCommas)
            return {.decimalMark = ','};
        return textColumn(comma, "which may be one number or several");
    }
    if (!saysPoint && has(survey, spelt::EitherComma)) {
        if (writesCommas)
            return {.decimalMark = ','};
        return textColumn(survey.firstOf(spelt::EitherComma), "whose comma may mark decimals or thousands");
    }
    const bool isMarked =
        has(survey, spelt::CommaGroups | spelt::EitherComma | spelt::SpaceGroups | spelt::OtherMarks);
    CsvColumn column{.decimalMark = isMarked ? '.' : '\0'};
    if (!saysPoint && has(survey, spelt::EitherPoint) && !habits.hasDecimalPoints &&
        (writesCommas || habits.separator == ';')) {
        const Example point = survey.firstOf(spelt::EitherPoint);
        column.decimalMark = writesCommas ? ',' : column.decimalMark;
        column.note = fmt::format("line {} holds {}, whose point is taken to mark {}", point.line, point.text,
                                  writesCommas ? "thousands, as other columns have decimal commas"
                                               : "decimals, though it may mark thousands");
    }
    return column;
}

CsvColumn numberColumn(const ColumnSurvey& survey, const Habits& habits) {
    CsvColumn column = readingOfMarks(survey, habits);
    if (column.type.dtype == DType::String)
        return column;
    Spellings all = survey.spellings;
    const Spellings decimals = column.decimalMark == ',' ? spelt::EitherComma : spelt::EitherPoint;
    if (!has(survey, spelt::Fraction | decimals))
        all &= ~spelt::Real;
    const std::optional<DType> dtype = dtypeOfNumbers(all);
    if (!dtype || (column.decimalMark != 0 && (*dtype == DType::UInt64 || *dtype == DType::Complex128))) {
        const Example cause =
            survey.firstOf(spelt::Over64Bits | spelt::OverInt64 | spelt::NoFloat | spelt::Complex);
        return textColumn(cause, "and no dtype holds all of its numbers exactly");
    }
    column.type.dtype = *dtype;
    if (*dtype == DType::Int64 && column.decimalMark == 0) {
        column.type.min = survey.min;
        column.type.max = survey.max;
    }
    return column;
}

/// For text as `shown` gives it.
bool looksLikeDate(const std::string& text) {
    static const QRegularExpression date(
        QStringLiteral(R"(^'(\d\d?[-/. ](\d\d?|[A-Z][a-z]{2})[-/. ]\d{4}|\d{4}/\d\d?/\d\d?)[ '])"));
    return date.match(QString::fromStdString(text)).hasMatch();
}

CsvColumn typeOf(const ColumnSurvey& survey, const CsvLayout& layout, size_t number, const Habits& habits) {
    if (const Example first = survey.firstOf(spelt::Text); first && looksLikeDate(first.text))
        return textColumn(first, "and only dates like 2024-01-31 are read as such");
    if (survey.nas > 0 && survey.codes > 0 && survey.codes + survey.missingWords == survey.written)
        return {.type = ColumnType{.dtype = DType::String},
                .keepsNa = true,
                .note = "'NA' is taken for a code like its other cells, though it may mark a missing value"};
    if (has(survey, spelt::Text))
        return survey.values - survey.nans >= survey.texts
                   ? textColumn(survey.firstOf(spelt::Text), "unlike most of its cells")
                   : textColumn();
    const bool isTime = has(survey, spelt::Time | spelt::NotATime);
    // Where other cells do without them, quotes say that the author had text.
    if (!survey.hasBareCell && survey.written > 0 && (isTime ? habits.hasBareText : habits.hasBareCells)) {
        if (isTime || !has(survey, spelt::Number | spelt::Bool))
            return textColumn();
        // Some programs quote numbers too, but one that marks text so does it to the name as well.
        const bool hasQuotedName = layout.hasHeader() && layout.areNamesQuoted[number];
        if (hasQuotedName && layout.names[number].empty()) // R's names of rows need no note.
            return textColumn();
        if (hasQuotedName)
            return {.type = ColumnType{.dtype = DType::String},
                    .note = "it is text, because its name and all its cells are in quotes"};
    }
    if (int{isTime} + int{has(survey, spelt::Bool)} + int{has(survey, spelt::Number)} > 1)
        return textColumn(survey.firstOf(spelt::Time | spelt::NotATime | spelt::Bool),
                          "and other cells are of another kind");
    if (isTime)
        return timeColumn(survey);
    if (has(survey, spelt::Bool))
        return {.type = ColumnType{.dtype = DType::Bool}};
    return has(survey, spelt::Number) ? numberColumn(survey, habits) : CsvColumn{};
}

bool isMissingText(const CsvCell& cell, const CsvColumn& column) {
    return !cell.isQuoted &&
           (cell.text.empty() || (isMissingWord(cell.text) && !(column.keepsNa && cell.text == "NA")));
}

/// False for a cell that needs more than this.
[[gnu::always_inline]] inline bool packPlainNumber(const CsvCell& cell, const CsvColumn& column, int64_t row,
                                                   ColumnPacker& packer) {
    if (cell.number.whole == 0 || column.decimalMark != 0)
        return false;
    if (double value = 0;
        column.type.dtype == DType::Float64 && readPlainReal(cell.text, cell.number, value)) {
        packer.beginCell(row);
        packer.addReal(value);
        return true;
    }
    if (column.type.dtype != DType::Int64 || cell.number.decimals > 0)
        return false;
    const int64_t value = plainInteger(cell.text, cell.number);
    if (value < column.type.min || value > column.type.max)
        return false;
    packer.beginCell(row);
    packer.addInteger(value);
    return true;
}

/// False if the cell holds no such value.
bool packValue(std::string_view text, const CsvColumn& column, int64_t row, ColumnPacker& packer) {
    const DType dtype = column.type.dtype;
    if (dtype == DType::Float64) {
        const std::optional<double> value = realOf(text);
        if (value) {
            packer.beginCell(row);
            packer.addReal(*value);
        }
        return value.has_value();
    }
    if (dtype == DType::Complex128) {
        const std::optional<std::complex<double>> value = complexOf(text);
        if (value) {
            packer.beginCell(row);
            packer.addReal(value->real());
            packer.addReal(value->imag());
        }
        return value.has_value();
    }
    const std::optional<int64_t> value = dtype == DType::Int64 || dtype == DType::UInt64 ? integerOf(text)
                                         : dtype == DType::Bool ? std::optional<int64_t>(boolOf(text))
                                                                : ticksOf(text, column.ticksPerSecond);
    if (!value || *value < column.type.min || *value > column.type.max)
        return false;
    packer.beginCell(row);
    packer.addInteger(*value);
    return true;
}

void packOther(const CsvCell& cell, const CsvColumn& column, int64_t row, ColumnPacker& packer,
               std::string& buffer) {
    if (column.type.dtype == DType::String) {
        if (!isMissingText(cell, column)) {
            packer.beginCell(row);
            packer.addString(cell.content(buffer));
        }
        return;
    }
    const std::string_view written = trimmed(cell.text);
    if (column.decimalMark != 0)
        buffer = withPlainMarks(written, column.decimalMark);
    if (!packValue(column.decimalMark != 0 ? buffer : written, column, row, packer) &&
        !(column.type.hasMissing &&
          (spellingOf(written).bits & (spelt::Blank | spelt::NaWord | spelt::Nan)) != 0))
        failAsChanged();
}

/// Takes the cells from `first` on as long as they have been read and suit the column, and says where that
/// ends.
int64_t packRun(const NumberColumn& numbers, int64_t first, int64_t count, const ColumnType& type,
                int64_t firstRow, ColumnPacker& packer) {
    int64_t end = first;
    if (type.dtype == DType::Float64) {
        end = numbers.areAllFractions ? count : first;
        while (end < count && numbers.decimals[end] != NumberColumn::notRead)
            ++end;
        packer.beginCells(firstRow + first, end - first);
        packer.addReals(std::span(numbers.values).subspan(first, end - first));
        return end;
    }
    for (; end < count && numbers.decimals[end] == 0; ++end) {
        const auto value = static_cast<int64_t>(numbers.values[end]);
        if (value < type.min || value > type.max)
            break;
        packer.addInteger(value);
    }
    packer.beginCells(firstRow + first, end - first);
    return end;
}

void packColumn(const CsvStrip& strip, int64_t number, const CsvColumn& column, int64_t firstRow,
                ColumnPacker& packer, std::string& buffer) {
    const DType dtype = column.type.dtype;
    if ((dtype != DType::Float64 && dtype != DType::Int64) || column.decimalMark != 0) {
        for (int64_t i = 0; i < strip.rows(); ++i)
            packOther(strip.cellAt(i, number), column, firstRow + i, packer, buffer);
        return;
    }
    NumberColumn numbers;
    for (int64_t first = 0; first < strip.rows(); first += NumberColumn::mostRows) {
        const int64_t count = strip.readNumbers(first, number, true, numbers), row = firstRow + first;
        for (int64_t i = 0; i < count; ++i) {
            if (numbers.decimals[i] != NumberColumn::notRead &&
                (i = packRun(numbers, i, count, column.type, row, packer)) == count)
                break;
            if (const CsvCell cell = strip.cellAt(first + i, number);
                !packPlainNumber(cell, column, row + i, packer))
                packOther(cell, column, row + i, packer, buffer);
        }
    }
}

} // namespace

std::optional<DType> dtypeOfNumbers(Spellings all) {
    if ((all & (spelt::Real | spelt::Complex | spelt::Nan)) != 0) {
        if ((all & spelt::NoFloat) != 0)
            return std::nullopt;
        return (all & spelt::Complex) != 0 ? DType::Complex128 : DType::Float64;
    }
    const bool isUnsigned = (all & spelt::OverInt64) != 0;
    if ((all & spelt::Over64Bits) != 0 || (isUnsigned && (all & spelt::Negative) != 0))
        return std::nullopt;
    return isUnsigned ? DType::UInt64 : DType::Int64;
}

std::vector<CsvColumn> typeColumns(const CsvSurvey& survey, const CsvLayout& layout) {
    Habits habits{.separator = layout.syntax.separator};
    for (const ColumnSurvey& column : survey.columns) {
        habits.hasBareCells |= column.hasBareCell;
        habits.hasBareText |= column.hasBareCell && has(column, spelt::Text | spelt::Time);
        if (has(column, spelt::Text))
            continue;
        habits.hasDecimalPoints |= has(column, spelt::DecimalPoint);
        // Between commas, "1,5" in quotes is as likely to be a list.
        habits.hasDecimalCommas |=
            has(column, spelt::DecimalComma) && (habits.separator != ',' || has(column, spelt::PointGroups));
    }
    habits.hasBareText |= habits.hasBareCells && layout.hasBareName;
    std::vector<CsvColumn> columns;
    for (const ColumnSurvey& cells : survey.columns) {
        CsvColumn& column = columns.emplace_back(typeOf(cells, layout, columns.size(), habits));
        const int64_t strings = cells.written - cells.missingWords + (column.keepsNa ? cells.nas : 0);
        const DTypeKind kind = dtypeKind(column.type.dtype);
        const bool lacksNan = kind == DTypeKind::Bool || kind == DTypeKind::Time;
        column.type.hasMissing = kind == DTypeKind::String
                                     ? strings < survey.rows
                                     : cells.values < survey.rows || (lacksNan && has(cells, spelt::Nan));
    }
    return columns;
}

int64_t parseCsvBlock(std::string_view text, const CsvLayout& layout, std::span<const CsvColumn> columns,
                      std::span<ColumnPacker> packers) {
    std::string buffer;
    int64_t row = 0;
    const auto takeStrip = [&](const CsvStrip& strip, int64_t) {
        for (int64_t i = 0; i < std::ssize(columns); ++i)
            packColumn(strip, i, columns[i], row, packers[i], buffer);
        row += strip.rows();
    };
    forEachStripOrRow(text, layout, takeStrip, [&](const CsvRows& rows) {
        const RowKind kind = kindOf(rows, layout);
        if (kind != RowKind::Values) {
            row += kind == RowKind::Empty ? 1 : 0;
            return;
        }
        if (std::ssize(rows.cells()) != layout.width)
            failAsChanged();
        for (size_t i = 0; i < columns.size(); ++i) {
            if (const CsvCell& cell = rows.cells()[i]; !packPlainNumber(cell, columns[i], row, packers[i]))
                packOther(cell, columns[i], row, packers[i], buffer);
        }
        ++row;
    });
    return row;
}

} // namespace tg::text_table
