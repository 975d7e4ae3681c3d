#pragma once

#include "core/io/bytes/byte_source.h"

// Each gives values of a fixed width, so that they can be Strided like any others.
namespace tg::onnx {

/// The lowest `bits` of each of the `count` varints that fill `stored`, in whole bytes. It reads only as far
/// as it is asked, and `verify` checks the count.
ByteSourcePtr decodedVarints(ByteSourcePtr stored, int64_t count, int bits);

/// A byte for each of `count` values of 2, 4 or 6 `bits`. The first lies in the lowest bits of `stored`.
ByteSourcePtr unpackedBits(ByteSourcePtr stored, int64_t count, int bits, bool isSigned);

} // namespace tg::onnx
