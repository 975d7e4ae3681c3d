#pragma once

#include "core/array/block.h"

namespace tg {

/// Which real number stands for a complex one.
enum class ComplexPart { Magnitude, Phase, Real, Imaginary };

/// Vectorised. 64-bit integers round, so the result suits colours and sums but not text.
void toDoubles(DType dtype, const uint8_t* values, std::span<double> out,
               ComplexPart part = ComplexPart::Magnitude);

/// Vectorised and exact, for floats of 16 bits or fewer.
void toFloats(DType dtype, const uint8_t* values, std::span<float> out);

/// `block` in a real dtype that holds each of its values exactly. The caller chooses one that does.
Block widened(const Block& block, DType dtype);

} // namespace tg
