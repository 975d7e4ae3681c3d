#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg {

/// Where the last archive in a file lies. Saving twice to one open file, or joining files, leaves
/// bytes around it that its directory does not describe.
struct ZipExtent {
    int64_t origin = 0; ///< From which its offsets count.
    int64_t begin = 0;  ///< Where an archive before it ends, or else 0.
    int64_t end = 0;    ///< Where other bytes than zeros follow it, or else the file's size.
};

/// All of the file, unless its last directory shows otherwise.
ZipExtent findLastZip(const ByteSource& file, Job& job);

} // namespace tg
