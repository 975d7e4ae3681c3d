#pragma once

#include "core/formats/text_table/csv_columns.h"
#include "core/source/listed_source.h"

namespace tg::text_table {

/// Gives a Python recipe to each column, and to the matrix, that pandas reads as we do.
void addCsvRecipes(Listing& listing, const CsvLayout& layout, const CsvSurvey& survey,
                   std::span<const CsvColumn> columns);

} // namespace tg::text_table
