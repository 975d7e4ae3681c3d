#pragma once

#include "core/array/array.h"

namespace tg::query {

/// Holds every int64 and uint64, and every time in nanoseconds.
__extension__ using Integer = __int128;

/// What a part of an expression gives for a run of samples, or one value that holds for them all.
struct Values {
    enum class Type { Truth, Whole, Real, Text, Instant, Duration };

    Type type = Type::Truth;
    /// One of these three is in use, and has as many as `missing`.
    std::vector<Integer> integers;
    std::vector<double> reals;
    std::vector<std::string_view> texts;
    /// NaN and NaT count as missing.
    std::vector<uint8_t> missing;
    bool isConstant = false;
    /// Of a Real: it is a float32 or smaller, and so rounds a constant that it meets to a float32, as in
    /// NumPy.
    bool isSingle = false;
    /// The column that it is, whose classes and time zone give a string its meaning.
    const Array* column = nullptr;

    Values(Type ownType, size_t count);
    /// One value of each row of a block of real numbers, times or strings, which must outlive it.
    Values(const Block& block, int64_t firstRow, int64_t rows, int64_t place = 0);

    size_t size() const { return missing.size(); }
    bool isNumeric() const { return type <= Type::Real; }
    /// "numbers", "text" and so on, for a message.
    std::string_view typeName() const;
};

// These throw Usage for types that do not go together.

/// By "==", "!=", "<", "<=", ">" or ">=". What is missing only ever differs, as NaN does.
Values compared(std::string_view sign, Values a, Values b);
/// By "+", "-", "*", "/", "//", "%" or "**", as in Python, but a division by zero is as in NumPy.
Values calculated(std::string_view sign, Values a, Values b);
/// Whether each is among the constants.
Values containedIn(Values values, std::vector<Values> constants);
/// By "and" or "or". What is missing counts as false.
Values combined(std::string_view sign, const Values& a, const Values& b);

Values asReal(Values values);
void requireType(const Values& values, bool fits, std::string_view operation);

} // namespace tg::query
