#pragma once

#include "core/formats/text_table/csv_survey.h"
#include "core/formats/text_table/parsed_table.h"
#include "core/source/listed_source.h"

namespace tg::text_table {

/// Adds `data` to the listing of a table of numbers alone. An index without a name is no part of it.
void addMatrix(Listing& listing, const ParsedTable& table, const CsvLayout& layout, const CsvSurvey& survey);

/// Adds `images`, and `labels` if there is no header, where the rows are MNIST's as Kaggle has them.
void addMnistImages(Listing& listing, const ParsedTable& table, const CsvLayout& layout);

} // namespace tg::text_table
