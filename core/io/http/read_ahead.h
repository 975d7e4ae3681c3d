#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg::http {

/// Reads `remote` in whole blocks and keeps them in the chunk cache, so that a picture and its
/// statistics share one transfer. The longer small reads follow each other, the further it reads
/// ahead. `head` is the beginning of `remote`, which has been fetched already.
ByteSourcePtr withReadAhead(ByteSourcePtr remote, int64_t blockBytes, const Bytes& head, Job& job);

} // namespace tg::http
