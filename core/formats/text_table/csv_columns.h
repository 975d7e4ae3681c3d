#pragma once

#include "core/formats/text_table/csv_survey.h"
#include "core/formats/text_table/packed_column.h"

namespace tg::text_table {

/// How the cells of one column are read.
struct CsvColumn {
    ColumnType type;
    /// If set, its numbers go through `withPlainMarks`.
    char decimalMark = 0;
    int64_t ticksPerSecond = 0;
    std::string timeZone;
    /// In this column of text, "NA" is a value even without quotes.
    bool keepsNa = false;
    /// Why it is not what it looks like, or what had to be assumed.
    std::string note;
};

/// The type that holds every cell of each column exactly.
std::vector<CsvColumn> typeColumns(const CsvSurvey& survey, const CsvLayout& layout);

/// The dtype that holds numbers which are spelt so, if one holds them all exactly.
std::optional<DType> dtypeOfNumbers(Spellings all);

/// See ParsedTable::Parser. There may be fewer columns than a row has cells.
int64_t parseCsvBlock(std::string_view text, const CsvLayout& layout, std::span<const CsvColumn> columns,
                      std::span<ColumnPacker> packers);

} // namespace tg::text_table
