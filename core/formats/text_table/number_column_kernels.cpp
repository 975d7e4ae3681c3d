#include "core/formats/text_table/number_column.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/text_table/number_column_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tg::text_table::HWY_NAMESPACE {

#if HWY_NATIVE_FMA && !HWY_HAVE_SCALABLE && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint64_t> words;
constexpr hn::ScalableTag<int64_t> ints;
constexpr hn::ScalableTag<double> doubles;
constexpr hn::ScalableTag<uint8_t> bytes;
using Words = hn::Vec<decltype(words)>;
using Ints = hn::Vec<decltype(ints)>;
using Doubles = hn::Vec<decltype(doubles)>;
using Flags = hn::Mask<decltype(ints)>;

HWY_INLINE Ints number(int64_t value) {
    return hn::Set(ints, value);
}

HWY_INLINE Words eachByte(uint8_t value) {
    return hn::Set(words, 0x0101010101010101U * value);
}

HWY_INLINE Flags isZero(Words word) {
    return hn::Eq(hn::BitCast(ints, word), number(0));
}

/// The characters at both ends of each cell. Copying them here is quicker than a vector's gather.
struct CellWords {
    static constexpr int64_t tailWords = 3;
    using Column = std::array<uint64_t, NumberColumn::mostRows>;

    /// The rows up to a whole vector get no length, as do those too near the start of the text.
    HWY_INLINE CellWords(const CellPlaces cells, int64_t rows) {
        const int32_t* bounds = cells.bounds;
        for (int64_t row = 0; row < rows; ++row, bounds += cells.stride) {
            const int64_t begin = bounds[0] + 1, end = bounds[1] - cells.returnBytes;
            if (end < 8 * tailWords) [[unlikely]] {
                clear(row);
                continue;
            }
            lengths[row] = end - begin;
            std::memcpy(&heads[row], cells.text + begin, 8);
            for (int64_t i = 0; i < tailWords; ++i)
                std::memcpy(&tails[i][row], cells.text + end - 8 * (i + 1), 8);
        }
        for (int64_t row = rows; row % hn::Lanes(words) != 0; ++row)
            clear(row);
    }

    HWY_INLINE void clear(int64_t row) {
        lengths[row] = 0;
        heads[row] = tails[0][row] = tails[1][row] = tails[2][row] = 0;
    }

    HWY_ALIGN std::array<int64_t, NumberColumn::mostRows> lengths;
    HWY_ALIGN Column heads;
    HWY_ALIGN std::array<Column, tailWords> tails; ///< The last word first.
};

/// Eight characters in each lane, in which a digit has its value.
HWY_INLINE Words digitsAt(const uint64_t* characters) {
    return hn::Xor(hn::Load(words, characters), eachByte('0'));
}

/// The top bit of the first byte that is no digit, and maybe those of later ones.
HWY_INLINE Words nonDigitsIn(Words digits) {
    return hn::And(hn::Or(digits, hn::Add(digits, eachByte(0x76))), eachByte(0x80));
}

/// The last `count` of the bytes, which may be none or all.
HWY_INLINE Words lastOf(Words digits, Ints count) {
    const auto dropped = hn::BitCast(words, hn::ShiftLeft<3>(hn::Sub(number(8), hn::Min(count, number(8)))));
    const Words kept = hn::Shl(eachByte(0xff), hn::And(dropped, hn::Set(words, 63)));
    return hn::IfThenElseZero(hn::RebindMask(words, hn::Gt(count, number(0))), hn::And(digits, kept));
}

/// Neighbours join into pairs, fours and eights.
HWY_INLINE Doubles valueOf(Words digits) {
    const hn::ScalableTag<uint16_t> pairs;
    const hn::ScalableTag<uint32_t> fours;
    const auto twos = hn::ShiftRight<8>(hn::Mul(hn::BitCast(pairs, digits), hn::Set(pairs, 10 << 8 | 1)));
    const auto halves = hn::ShiftRight<16>(hn::Mul(hn::BitCast(fours, twos), hn::Set(fours, 100 << 16 | 1)));
    const Words all =
        hn::Add(hn::MulEven(halves, hn::Set(fours, 10'000)), hn::ShiftRight<32>(hn::BitCast(words, halves)));
    const Doubles shifted = hn::Set(doubles, 0x1p52); // Its last bit counts ones.
    return hn::Sub(hn::Or(hn::BitCast(doubles, all), shifted), shifted);
}

/// The start of a cell: its sign, and up to seven digits before a point.
struct Head {
    HWY_INLINE explicit Head(Words first) {
        isNegative = isZero(hn::ShiftLeft<56>(hn::Xor(first, eachByte('-' ^ '0'))));
        const Words digits =
            hn::IfThenElse(hn::RebindMask(words, isNegative), hn::ShiftRight<8>(first), first);
        const Words others = nonDigitsIn(digits);
        const Words stop = hn::And(others, hn::Sub(hn::Zero(words), others));
        const Words before = hn::Sub(hn::ShiftRight<7>(stop), hn::Set(words, 1));
        const auto points =
            hn::VecFromMask(bytes, hn::Eq(hn::BitCast(bytes, digits), hn::Set(bytes, '.' ^ '0')));
        count = hn::BitCast(ints, hn::SumsOf8(hn::BitCast(bytes, hn::And(before, eachByte(1)))));
        hasPoint = hn::Not(isZero(hn::And(hn::BitCast(words, points), stop)));
        beginsWithZero = isZero(hn::ShiftLeft<56>(digits));
        const Words dropped =
            hn::BitCast(words, hn::And(hn::ShiftLeft<3>(hn::Sub(number(8), count)), number(63)));
        whole = hn::IfThenElseZero(hn::RebindMask(words, hasPoint), hn::Shl(digits, dropped));
    }

    Flags isNegative;
    Flags hasPoint;
    Flags beginsWithZero;
    Ints count;
    Words whole; ///< Zero without a point.
};

/// (whole * 10^decimals + upper * 10^8 + lower) / 10^decimals, where the dividend has up to 19 digits. Clears
/// `isSure` if that lies too nearly halfway between two doubles.
HWY_INLINE Doubles quotientOf(Doubles whole, Doubles upper, Doubles lower, Ints decimals, Flags& isSure) {
    static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    const Doubles divisor = hn::GatherIndex(doubles, powers.data(), decimals);
    const Doubles scaled = hn::Mul(whole, divisor), eight = hn::Set(doubles, 1e8);
    const auto isLong = hn::Ge(divisor, eight);
    upper = hn::Add(upper, hn::IfThenElseZero(isLong, hn::Round(hn::Mul(scaled, hn::Set(doubles, 1e-8)))));
    lower = hn::Add(lower, hn::IfThenZeroElse(isLong, scaled));
    // Fused, these steps give exactly what the rounded dividend and the first quotient leave over.
    const Doubles dividend = hn::MulAdd(upper, eight, lower);
    const Doubles lost = hn::Add(hn::MulAdd(upper, eight, hn::Neg(dividend)), lower);
    const Doubles inverse = hn::Div(hn::Set(doubles, 1), divisor);
    const Doubles first = hn::Mul(dividend, inverse);
    const Doubles rest = hn::Mul(hn::Add(hn::NegMulAdd(first, divisor, dividend), lost), inverse);
    const Doubles less = hn::MulAdd(rest, hn::Set(doubles, 1 - 0x1p-40), first);
    const Doubles more = hn::MulAdd(rest, hn::Set(doubles, 1 + 0x1p-40), first);
    isSure = hn::And(isSure, hn::RebindMask(ints, hn::Eq(less, more)));
    return less;
}

/// Sets the decimals of a vector of rows. Of their words it leaves only the digits: in `heads` those before a
/// point, and in `tails` the others. `lengths` gets the sign. Says which rows are integers.
HWY_INLINE Flags classify(CellWords& cells, int64_t row, NumberColumn& numbers) {
    const Head head(digitsAt(&cells.heads[row]));
    const Ints sign = hn::VecFromMask(ints, head.isNegative);
    const Ints length = hn::Add(hn::Load(ints, &cells.lengths[row]), sign);
    const Ints tail = hn::Sub(length, hn::IfThenElseZero(head.hasPoint, hn::Add(head.count, number(1))));
    // With a point there may be 19 digits, and a zero before them.
    const Ints longest = hn::IfThenElse(
        head.hasPoint, hn::IfThenElse(head.beginsWithZero, number(21), number(20)), number(15));
    const Ints whole = hn::IfThenElse(head.hasPoint, head.count, length);
    Words others = hn::Zero(words);
    for (int64_t i = 0; i < CellWords::tailWords; ++i) {
        const Words digits = lastOf(digitsAt(&cells.tails[i][row]), hn::Sub(tail, number(8 * i)));
        others = hn::Or(others, nonDigitsIn(digits));
        hn::Store(digits, words, &cells.tails[i][row]);
    }
    Flags isPlain = hn::And(hn::And(hn::Gt(head.count, number(0)), hn::Gt(tail, number(0))), isZero(others));
    isPlain = hn::AndNot(hn::Gt(length, longest), isPlain);
    isPlain = hn::AndNot(hn::And(head.beginsWithZero, hn::Gt(whole, number(1))), isPlain);
    hn::Store(head.whole, words, &cells.heads[row]);
    hn::Store(hn::ShiftLeft<63>(sign), ints, &cells.lengths[row]);
    hn::StoreU(
        hn::IfThenElse(isPlain, hn::IfThenElseZero(head.hasPoint, tail), number(NumberColumn::notRead)), ints,
        &numbers.decimals[row]);
    return hn::AndNot(head.hasPoint, isPlain);
}

HWY_INLINE void convert(const CellWords& cells, int64_t row, NumberColumn& numbers) {
    const auto valueAt = [&](const CellWords::Column& digits)
                             HWY_ATTR { return valueOf(hn::Load(words, &digits[row])); };
    const Ints decimals = hn::LoadU(ints, &numbers.decimals[row]);
    Flags isRead = hn::Gt(decimals, number(NumberColumn::notRead));
    const Doubles upper = hn::MulAdd(valueAt(cells.tails[2]), hn::Set(doubles, 1e8), valueAt(cells.tails[1]));
    const Doubles size = quotientOf(valueAt(cells.heads), upper, valueAt(cells.tails[0]),
                                    hn::IfThenElseZero(isRead, decimals), isRead);
    hn::StoreU(hn::Or(size, hn::BitCast(doubles, hn::Load(ints, &cells.lengths[row]))), doubles,
               &numbers.values[row]);
    hn::StoreU(hn::IfThenElse(isRead, decimals, number(NumberColumn::notRead)), ints, &numbers.decimals[row]);
}

/// Each step is a loop of its own, short enough for the processor to overlap its rounds.
void numberColumnKernel(const CellPlaces& places, int64_t rows, bool needsFractions, NumberColumn* numbers) {
    const auto lanes = static_cast<int64_t>(hn::Lanes(ints));
    CellWords cells(places, rows);
    Flags areIntegers = hn::FirstN(ints, 0);
    for (int64_t row = 0; row < rows; row += lanes)
        areIntegers = hn::Or(areIntegers, classify(cells, row, *numbers));
    const bool needsValues = needsFractions || !hn::AllFalse(ints, areIntegers);
    for (int64_t row = 0; needsValues && row < rows; row += lanes)
        convert(cells, row, *numbers);
    Flags areOthers = hn::FirstN(ints, 0);
    for (int64_t row = 0; row < rows; row += lanes)
        areOthers = hn::Or(areOthers, hn::And(hn::FirstN(ints, std::min(lanes, rows - row)),
                                              hn::Lt(hn::LoadU(ints, &numbers->decimals[row]), number(1))));
    numbers->areAllFractions = hn::AllFalse(ints, areOthers);
}

#else

/// It takes a fused multiply-add to round correctly.
void numberColumnKernel(const CellPlaces&, int64_t rows, bool, NumberColumn* numbers) {
    std::fill_n(numbers->decimals.begin(), rows, NumberColumn::notRead);
    numbers->areAllFractions = false;
}

#endif

} // namespace tg::text_table::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg::text_table {

HWY_EXPORT(numberColumnKernel);

void readNumberColumn(const CellPlaces& cells, int64_t rows, bool needsFractions, NumberColumn& numbers) {
    HWY_DYNAMIC_DISPATCH(numberColumnKernel)(cells, rows, needsFractions, &numbers);
}

} // namespace tg::text_table
#endif
