#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg {

/// What `Store::readWhole` gives for a file that is open.
Bytes wholeFile(const ByteSource& file, const std::string& key, int64_t mostBytes, Job& job);

} // namespace tg
