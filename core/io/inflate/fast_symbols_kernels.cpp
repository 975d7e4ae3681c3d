#include "core/io/inflate/fast_symbols.h"

#include <cstring>

// The loop is scalar, but it gains much from the shifts of BMI2, which come with the AVX2 target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/io/inflate/fast_symbols_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tg::flate::HWY_NAMESPACE {

/// Takes bits from bytes that are known to be there. After `refill`, all 64 are valid and 56 may be dropped.
struct BitBuffer {
    const uint8_t* next;
    uint64_t bits = 0;
    uint32_t count = 0; ///< Only its low 6 bits count, so that a whole entry can be subtracted.

    HWY_INLINE void refill() {
        bits |= qFromLittleEndian<quint64>(next) << (count & 63);
        next += ~count >> 3 & 7;
        count |= 56;
    }
    HWY_INLINE void drop(uint32_t found) {
        bits >>= entry::width(found);
        count -= found;
    }
};

HWY_INLINE uint32_t nextEntry(const LiteralTable& table, uint64_t bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
    // A mask would need a copy first, which adds one cycle to the seven of a literal.
    return table.entries[_bzhi_u64(bits, LiteralTable::rootBits)];
#else
    return table.root(bits);
#endif
}

constexpr size_t copyBytes = 16;

HWY_INLINE void copyVector(void* to, const void* from) {
    uint8_t held[copyBytes];
    std::memcpy(held, from, copyBytes);
    std::memcpy(to, held, copyBytes);
}

/// Writes up to three vectors too many.
template <typename Symbol> HWY_INLINE void copyMatch(Symbol* to, size_t distance, size_t length) {
    constexpr size_t lanes = copyBytes / sizeof(Symbol);
    const Symbol* from = to - distance;
    const Symbol* const end = to + length;
    if (HWY_UNLIKELY(distance < lanes)) {
        if (distance == 1) {
            const uint64_t same = *from * (UINT64_MAX / std::numeric_limits<Symbol>::max());
            const uint64_t run[] = {same, same, same, same};
            do {
                std::memcpy(to, run, sizeof run);
                to += 2 * lanes;
            } while (to < end);
            return;
        }
        // Each copy doubles the pattern, until it is as long as a vector.
        for (; static_cast<size_t>(to - from) < lanes; to += to - from) {
            if (to >= end)
                return;
            copyVector(to, from);
        }
    }
    do {
        copyVector(to, from);
        copyVector(to + lanes, from + lanes);
        to += 2 * lanes;
        from += 2 * lanes;
    } while (to < end);
}

template <typename Symbol>
HWY_INLINE int64_t decodeLoop(const CodeTables& tables, const Input& input, int64_t bit,
                              Output<Symbol>& output) {
    // The most that one round touches: two refills; three literals and the longest match.
    constexpr int64_t inputMargin = 16;
    constexpr int64_t outputMargin = 3 + 258 + 3 * copyBytes;
    if (input.end() - bit / 8 < 2 * inputMargin || output.end - output.next < outputMargin)
        return bit;
    const uint8_t* const inputLimit = input.at(input.end() - inputMargin);
    const Symbol* const outputLimit = output.end - outputMargin;
    const Symbol* const history = output.history;
    Symbol* out = output.next;
    BitBuffer in{input.at(bit / 8)};
    in.refill();
    in.drop(bit % 8);
    in.refill();

    // Each entry is looked up before the refill, which keeps that off the chain from symbol to symbol.
    uint32_t first = nextEntry(tables.literals, in.bits);
    const auto takeLiteral = [&]() HWY_ATTR {
        in.drop(first);
        *out++ = static_cast<Symbol>(first >> 16);
        first = nextEntry(tables.literals, in.bits);
        return first & entry::literal;
    };
    while (in.next <= inputLimit && out <= outputLimit) {
        if (first & entry::literal) {
            if (takeLiteral() && takeLiteral() && takeLiteral()) {
                takeLiteral();
                in.refill();
                continue;
            }
            in.refill();
        }
        if (HWY_UNLIKELY(first & entry::special)) {
            if (first & entry::subtable)
                first = tables.literals.below(first, in.bits);
            if (first & entry::special)
                break;
            if (first & entry::literal) {
                takeLiteral();
                in.refill();
                continue;
            }
        }
        const uint64_t rest = in.bits >> entry::width(first);
        uint32_t second = tables.distances.root(rest);
        if (HWY_UNLIKELY(second & entry::special)) {
            if (second & entry::subtable)
                second = tables.distances.below(second, rest);
            if (second & entry::special)
                break;
        }
        const size_t length = entry::value(first, in.bits);
        const size_t distance = entry::value(second, rest);
        if (HWY_UNLIKELY(distance > static_cast<size_t>(out - history)))
            break;
        in.drop(first);
        in.drop(second);
        first = nextEntry(tables.literals, in.bits);
        in.refill();
        copyMatch(out, distance, length);
        out += length;
    }
    output.next = out;
    return 8 * (input.offset + (in.next - input.bytes.data())) - (in.count & 63);
}

int64_t decodeBytes(const CodeTables& tables, const Input& input, int64_t bit, Output<uint8_t>& output) {
    return decodeLoop(tables, input, bit, output);
}

int64_t decodeWide(const CodeTables& tables, const Input& input, int64_t bit, Output<uint16_t>& output) {
    return decodeLoop(tables, input, bit, output);
}

} // namespace tg::flate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg::flate {

HWY_EXPORT(decodeBytes);
HWY_EXPORT(decodeWide);

int64_t decodeFast(const CodeTables& tables, const Input& input, int64_t bit, Output<uint8_t>& output) {
    return HWY_DYNAMIC_DISPATCH(decodeBytes)(tables, input, bit, output);
}

int64_t decodeFast(const CodeTables& tables, const Input& input, int64_t bit, Output<uint16_t>& output) {
    return HWY_DYNAMIC_DISPATCH(decodeWide)(tables, input, bit, output);
}

} // namespace tg::flate
#endif
