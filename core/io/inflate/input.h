#pragma once

#include "core/array/bytes.h"

#include <QtEndian>

namespace tg::flate {

/// Some of a stream's compressed bytes. Offsets and bits count from the start of the stream.
struct Input {
    /// Each input begins with so many bytes of the one before. No block header or symbol is longer, so
    /// each lies whole in some input.
    static constexpr int64_t overlap = 512;

    int64_t offset = 0;
    Bytes bytes;

    int64_t end() const { return offset + bytes.size(); }
    const uint8_t* at(int64_t byte) const { return bytes.data() + (byte - offset); }
    bool reaches(int64_t bit) const { return bit <= 8 * end(); }

    /// At least 57 bits from `bit` on, with zeros for those past the end.
    uint64_t peek(int64_t bit) const {
        const int64_t byte = bit >> 3;
        if (byte + 8 <= end())
            return qFromLittleEndian<quint64>(at(byte)) >> (bit & 7);
        uint64_t bits = 0;
        for (int64_t last = end() - 1; last >= byte; --last)
            bits = bits << 8 | *at(last);
        return bits >> (bit & 7);
    }
};

} // namespace tg::flate
