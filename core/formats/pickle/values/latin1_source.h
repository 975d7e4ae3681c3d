#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg::pickle {

/// The bytes that `text` spells, each as one character of UTF-8. Without a `size`, it reads them all to
/// count them.
ByteSourcePtr latin1Source(ByteSourcePtr text, std::optional<int64_t> size, Job& job);

} // namespace tg::pickle
