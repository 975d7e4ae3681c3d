#pragma once

#include "core/io/codecs/inflate_cursor.h"

namespace tg {

/// The inflated bytes of one compressed stream, entered at any offset through checkpoints that
/// reads leave behind. Once damage is found every read throws, as no part can be trusted.
ByteSourcePtr inflatedSource(DeflateStream stream);

/// Whether `source` is the contents of a gzip file, whose size is not known until it has been inflated.
bool isGzipFile(const ByteSource& source);

/// Of such a source: the size of its last member, modulo 2^32, as its last bytes state it.
uint32_t lastMemberSize(const ByteSource& source, Job& job);

} // namespace tg
