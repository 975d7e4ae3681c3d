#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg {

/// The bytes of a tar as its members read them. Small neighbours in a compressed stream share one decode. A
/// stream that is cut has lost its checksum, which the store reports once and no member does.
ByteSourcePtr tarContents(ByteSourcePtr file);

} // namespace tg
