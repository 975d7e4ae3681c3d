#pragma once

#include "core/source/listed_source.h"

namespace tg {

/// The name of the derived array that holds all the columns of a file that is one table.
inline constexpr std::string_view wholeTable = "table";

/// The listing of such a file. Each column's shape begins with `rows`. A name that is taken gets " (2)" and
/// so on, and an empty one becomes the column's number. Throws past `limits::tableColumns`.
Listing tableListing(std::string format, int64_t rows, std::vector<Array> columns);

/// The table of columns that have their full names. Each is labelled with what follows `labelBegin` in that.
Array tableOfColumns(std::string name, int64_t rows, std::span<const Array> columns, size_t labelBegin);

/// The table of all the source's columns, or null if it is no such file.
ArrayPtr wholeTableOf(const Source& source, Job& job);

} // namespace tg
