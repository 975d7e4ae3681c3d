#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

/// The name of an array that has none of its own.
inline constexpr std::string_view unnamedArray = "data";

/// The source for a file that is a header and then one packed array. It checks that the values
/// are all there, and reports bytes that follow them.
SourcePtr loneArraySource(std::string format, Array array, const StoredFile& file, Job& job);

/// Where the values of one packed array lie.
struct PackedValues {
    /// The file, to read them from.
    ByteSourcePtr file;
    /// Where they end, if the file goes on.
    std::optional<int64_t> rest;
};

/// Checks that `file` has the array's `bytes` of values from `offset` on, and looks beyond them.
PackedValues locateValues(const Array& array, const ByteSourcePtr& file, int64_t offset, int64_t bytes,
                          Job& job);

/// The problem of a file that goes on after `end` with bytes that form no array.
Error unreadRest(const ByteSource& file, int64_t end);

} // namespace tg
