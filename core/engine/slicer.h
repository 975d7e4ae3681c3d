#pragma once

#include "core/array/array.h"

namespace tg {

/// The values in `box`, with one axis for each of the array's. Errors name the array.
/// This is for what fits on a screen; anything larger goes through forEachTile.
Block readBox(const Array& array, const Box& box, Job& job);

/// The same values, in the shape that NumPy would give.
Block readSlice(const Array& array, const Slice& slice, Job& job);

/// A checksum covers a whole stream, so reading a part does not reach it. An array of up to 8 MiB
/// is always verified; this says what else is.
enum class Checksums {
    /// Also a box that is the whole array, and any box of one compressed stream, where damage spreads.
    Verify,
    /// Nothing else: for a picture, which must not wait for the rest of a stream.
    OnlyIfQuick,
};

/// Throws if `box`, which has been read, cannot be trusted.
void verifyAfterReading(const Array& array, const Box& box, Job& job,
                        Checksums checksums = Checksums::Verify);

/// Throws Usage unless every index of `box` exists.
void requireInside(const Box& box, const Shape& shape);

/// Throws unless `array` is readable and regular. It says what to ask for instead, but not the array's name.
void requireRegular(const Array& array);

/// For a caller that verifies once, after many reads. Its errors do not name the array.
Block readUnverified(const Array& array, const Box& box, Job& job);

} // namespace tg
