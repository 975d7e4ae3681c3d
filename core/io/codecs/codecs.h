#pragma once

#include "core/array/bytes.h"

namespace tg {

// For chunks, beside `inflateWhole`. Each must fill `out` exactly, and never writes beyond it.

void decodeZstd(const Bytes& stored, std::span<uint8_t> out);
/// A frame of Blosc 1, with any of its compressors and shuffles.
void decodeBlosc(const Bytes& stored, std::span<uint8_t> out);
/// From all first bytes, then all second bytes and so on, back to items. Bytes beyond the last whole
/// item are copied.
void unshuffle(const Bytes& shuffled, int64_t itemSize, std::span<uint8_t> out);

/// HDF5's form: big-endian words, and sums from 1 to 65,535 that are 0 only while every word is.
uint32_t fletcher32(const Bytes& bytes);

} // namespace tg
