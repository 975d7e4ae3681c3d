#pragma once

#include "core/io/inflate/block_decoder.h"

namespace tg::flate {

/// Puts `decoder` behind the first valid header of a dynamic block that begins from `fromBit` up to `toBit`,
/// if there is one. It may be valid only by chance. Final blocks are worth seeking only among many members.
bool findDynamicBlock(const Input& input, int64_t fromBit, int64_t toBit, bool seeksFinalBlocks,
                      BlockDecoder& decoder);

} // namespace tg::flate
