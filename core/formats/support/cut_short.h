#pragma once

#include "core/base/error.h"
#include "core/io/bytes/byte_source.h"

namespace tg {

/// For a header that says where the file ends. A compressed file's size is not known yet, so there
/// the shortfall shows on reading.
inline void requireFileSize(const ByteSource& file, int64_t expected) {
    if (expected <= file.sizeBound())
        return;
    if (file.hints().sequential)
        file.require(0, expected, "what its header describes");
    fail(ErrorKind::Truncated,
         "the file is truncated, as by a download cut short: it should have {} bytes, but has only {}",
         expected, file.sizeBound());
}

} // namespace tg
