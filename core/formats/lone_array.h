#pragma once

#include "core/formats/format.h"
#include "core/formats/listed_source.h"

namespace tg {

/// The name of an array that has none of its own.
inline constexpr std::string_view unnamedArray = "data";

/// The source for a file that is a header and then one packed array. It checks that the values
/// are all there, and reports bytes that follow them.
SourcePtr loneArraySource(std::string format, Array array, const StoredFile& file);

/// Those checks alone, for `bytes` of values from `offset` on. What follows them joins the problems.
void checkExtent(Listing& listing, const Array& array, const ByteSource& file, int64_t offset, int64_t bytes);

} // namespace tg
