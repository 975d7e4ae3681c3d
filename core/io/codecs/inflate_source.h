#pragma once

#include "core/io/codecs/inflate_cursor.h"

namespace tg {

/// The inflated bytes of one compressed stream, entered at any offset through checkpoints that
/// reads leave behind. Once damage is found every read throws, as no part can be trusted.
ByteSourcePtr inflatedSource(DeflateStream stream);

} // namespace tg
