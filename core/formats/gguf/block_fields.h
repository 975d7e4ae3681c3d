#pragma once

#include "core/array/dtype.h"

#include <QtEndian>

namespace tg::ggml {

using In = const uint8_t* __restrict;
using Out = float* __restrict;

inline float halfAt(In bytes) {
    return static_cast<float>(Float16{qFromLittleEndian<quint16>(bytes)});
}

/// Fields lie in planes: the lowest bits of `width` bytes come first, then their next bits, and so
/// on, before the next `width` bytes. This is where the `Bits`-wide field number `first` lies, and as
/// many after it as stay in its plane.
template <int Bits> class Plane {
public:
    Plane(In bytes, int width, int first)
        : m_bytes(bytes + first / (width * 8 / Bits) * width + first % width),
          m_shift(first / width % (8 / Bits) * Bits) {}

    int operator[](int i) const { return m_bytes[i] >> m_shift & ((1 << Bits) - 1); }

private:
    const uint8_t* m_bytes;
    int m_shift;
};

} // namespace tg::ggml
