#pragma once

#include "core/analysis/statistics/statistics.h"

// Values of two dtypes brought to one type without rounding, so that they can be subtracted.
namespace tg {

/// Holds the difference of any int64 and any uint64.
__extension__ using WideInteger = __int128;
using WideComplex = std::complex<WideFloat>;

/// How the values of two dtypes meet.
enum class CommonKind { Integers, Times, Reals, Complexes, Strings, Never };
CommonKind commonKindOf(DType a, DType b);

/// For dtypes that meet as Times: the timedelta64 of which both count whole numbers.
DType commonTimeUnit(DType a, DType b);

/// Stands for NaT among the results of `exactIntegers`.
inline constexpr WideInteger notATime = -(WideInteger{1} << 126);

/// A block of integers as they are, or of times in the unit that they have in common with `other`.
std::vector<WideInteger> exactIntegers(const Block& block, DType other);
std::vector<WideComplex> exactNumbers(const Block& block);

bool isFinite(WideComplex value);
/// Equal, or both NaN.
bool isAlike(WideComplex a, WideComplex b);

/// Up to `count` numbers from the `first` on, as a block of one axis that shares their memory.
Block runOf(const Block& block, int64_t first, int64_t count);

} // namespace tg
