#pragma once

#include "core/analysis/statistics/statistics.h"
#include "core/array/array.h"
#include "ui/features/inspector/field_list.h"

// What the inspector says of an array. None of these reads.
namespace tg::ui {

/// A long list is cut short.
Fields fieldsOf(const Attributes& attributes);
Fields errorFields(std::span<const Error> errors);
/// Text from a file, across the whole width.
Field lineOf(std::string_view text, Field::Style style = Field::Style::Plain);

/// Its name, notes, dtype, shape and size.
Fields summaryFields(const Array& array);
Fields columnFields(const Table& table);
Fields classFields(const Categories& categories);
Fields storageFields(const Array& array);
Fields figureFields(const Statistics& statistics, const Array& array);

} // namespace tg::ui
