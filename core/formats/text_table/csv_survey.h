#pragma once

#include "core/formats/text_table/csv_layout.h"

namespace tg::text_table {

/// The first cell or row of some kind, for a message.
struct Example {
    int64_t line = -1;
    std::string text; ///< As `shown` gives it.

    explicit operator bool() const { return line >= 0; }
};

/// What all the cells of a column are like.
struct ColumnSurvey {
    Spellings spellings = 0;
    int64_t values = 0; ///< Numbers, bools and times.
    int64_t texts = 0;
    int64_t written = 0; ///< All but those that are always missing.
    /// Of the written cells without quotes: the words for a missing value, those of them that are "NA" or
    /// a NaN, and the other cells of two capital letters.
    int64_t missingWords = 0;
    int64_t nas = 0;
    int64_t nans = 0;
    int64_t codes = 0;
    /// The extremes of the integers, or of the offsets of times.
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    /// Whether some cell that is not empty lacks quotes, or would need them anyway.
    bool hasBareCell = false;
    /// The first cell to bring in each of the `spellings`, with the bits that were new.
    std::vector<std::pair<Spellings, Example>> firsts;

    Example firstOf(Spellings bits) const;
};

/// What follows the last row of values.
struct CsvFooter {
    /// Rows of nothing but separators, if nothing else is there.
    int64_t emptyRows = 0;
    Example firstEmptyRow;
    /// A row that is labelled as one of totals.
    std::vector<std::string> totals;
    Example totalRow;
    /// Lines of text below an empty row, and the totals, by their lines.
    std::vector<std::pair<int64_t, std::string>> lines;
};

struct CsvSurvey {
    std::vector<TextBlock> blocks;
    std::vector<ColumnSurvey> columns;
    int64_t rows = 0;
    Example emptyRow;
    Example comment;
    Example notUtf8;
    CsvFooter footer;
};

/// Looks at every row. Unless it `takesTotals`, such a row is one of values.
CsvSurvey surveyCsv(const ByteSource& text, const CsvLayout& layout, bool takesTotals, Job& job);

/// Whether a cell is missing whatever its column holds.
inline bool isAlwaysMissing(const CsvCell& cell) {
    return !cell.isQuoted && (cell.text.empty() || cell.text == "<NA>");
}

} // namespace tg::text_table
