#pragma once

#include "app/arrow/parquet_pages.h"

namespace tg::columnar {

/// Whether the lists in every row have these lengths, each of which is at least 2. Only the levels at the
/// start of each page are read and decompressed. Nothing if they are not stored in a way that allows it.
std::optional<bool> listsHaveLengths(const ColumnChunk& chunk, std::span<const int64_t> lengths);

} // namespace tg::columnar
