#pragma once

#include "core/formats/text_table/csv_rows.h"
#include "core/formats/text_table/spelling.h"

namespace tg::text_table {

struct SampleRow {
    std::vector<CsvCell> cells;
    std::vector<Spellings> spellings;
    std::string_view text;
    int64_t line = 0; ///< From 0.
    /// These two are of what follows it.
    int64_t nextLine = 0;
    int64_t nextOffset = 0;
    bool followsEmptyRow = false;

    int64_t width() const { return std::ssize(cells); }
    bool beginsWith(std::string_view start) const {
        return !cells[0].isQuoted && trimmed(text).starts_with(start);
    }
};

/// The first rows of a file that are not empty, under one syntax.
struct CsvSample {
    CsvSyntax syntax;
    std::vector<SampleRow> rows;
    /// What stopped the reading early.
    std::optional<LineError> fault;
    /// Of most rows.
    int64_t width = 0;
};

/// A number, a bool or a time.
inline bool isValue(Spellings bits) {
    return (bits & (spelt::Number | spelt::Time | spelt::Bool | spelt::Nan | spelt::NotATime)) != 0;
}

/// Cuts padded text by the separator that suits it best, or by that of `usual` if it `isStated`.
CsvSample sampleCsv(std::string_view text, bool isWhole, CsvSyntax usual, bool isStated);

} // namespace tg::text_table
