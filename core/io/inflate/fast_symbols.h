#pragma once

#include "core/io/inflate/block_decoder.h"

namespace tg::flate {

/// Decodes literals and matches from `bit` on, and gives the bit that it has reached. It leaves the rest to
/// a careful decoder: the end of the block, whatever is invalid, and the last of the input and the output.
int64_t decodeFast(const CodeTables& tables, const Input& input, int64_t bit, Output<uint8_t>& output);
int64_t decodeFast(const CodeTables& tables, const Input& input, int64_t bit, Output<uint16_t>& output);

} // namespace tg::flate
