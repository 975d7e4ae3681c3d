#pragma once

#include "core/base/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

/// The running totals of reductions. Each takes values of one wide type: int64_t, uint64_t, double
/// or Complex. `add` takes a run of one or more, and `merge` the totals of a later tile.
namespace tg::totals {

using Complex = std::complex<double>;
__extension__ using Int128 = __int128;

template <typename T> struct Sum {
    using Value = T;
    using Total = std::conditional_t<std::is_integral_v<T>, Int128, T>;
    Total total{};

    static Sum ofZeros(int64_t) { return {}; }
    void add(const T* values, int64_t count) {
        Total run{};
        for (int64_t i = 0; i < count; ++i)
            run += values[i];
        total += run;
    }
    void merge(const Sum& other) { total += other.total; }
    T result(int64_t) const {
        if constexpr (std::is_integral_v<T>) {
            if (total < std::numeric_limits<T>::min() || total > std::numeric_limits<T>::max())
                fail(ErrorKind::OverLimit, "the sum {} does not fit in 64 bits", total);
        }
        return static_cast<T>(total);
    }
};

template <typename T> struct Mean : Sum<T> {
    auto result(int64_t count) const {
        if constexpr (std::is_integral_v<T>)
            return static_cast<double>(static_cast<long double>(this->total) / count);
        else
            return this->total / static_cast<double>(count);
    }
};

template <typename T, bool wantsMax> struct Extreme {
    using Value = T;
    T best{};
    bool isSet = false;

    static Extreme ofZeros(int64_t) { return {.isSet = true}; }
    static bool isLess(T a, T b) {
        if constexpr (std::is_same_v<T, Complex>)
            return std::pair(a.real(), a.imag()) < std::pair(b.real(), b.imag());
        else
            return a < b;
    }
    void add(const T* values, int64_t count) {
        if (!std::exchange(isSet, true))
            best = values[0];
        // The first NaN stays.
        for (int64_t i = 0; i < count && best == best; ++i) {
            if (values[i] != values[i] || (wantsMax ? isLess(best, values[i]) : isLess(values[i], best)))
                best = values[i];
        }
    }
    void merge(const Extreme& other) { add(&other.best, 1); }
    T result(int64_t) const { return best; }
};

template <typename T> struct LargestMagnitude {
    using Value = T;
    using Magnitude = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
    Magnitude best = 0;

    static LargestMagnitude ofZeros(int64_t) { return {}; }
    static Magnitude magnitudeOf(T value) {
        if constexpr (std::is_integral_v<T>)
            return std::cmp_less(value, 0) ? 0 - static_cast<uint64_t>(value) : value;
        else
            return std::abs(value);
    }
    void add(const T* values, int64_t count) {
        for (int64_t i = 0; i < count; ++i)
            merge({magnitudeOf(values[i])});
    }
    void merge(const LargestMagnitude& other) {
        if (other.best > best || other.best != other.best)
            best = other.best;
    }
    Magnitude result(int64_t) const { return best; }
};

/// In long double, whose range holds the square of any double.
template <typename T> struct Norm {
    using Value = T;
    long double squares = 0;

    static Norm ofZeros(int64_t) { return {}; }
    void add(const T* values, int64_t count) {
        for (int64_t i = 0; i < count; ++i) {
            const long double real = std::real(values[i]);
            const long double imaginary = std::imag(values[i]);
            squares += real * real + imaginary * imaginary;
        }
    }
    void merge(const Norm& other) { squares += other.squares; }
    double result(int64_t) const { return static_cast<double>(std::sqrt(squares)); }
};

/// Leaves out NaN, where that stands for a missing value. Without any other value, the result is missing too.
template <typename Total> struct OfPresent {
    using Value = typename Total::Value;
    Total total;
    int64_t count = 0;

    static OfPresent ofZeros(int64_t length) { return {Total::ofZeros(length), length}; }
    void add(const Value* values, int64_t length) {
        for (const Value* end = values + length; values != end;) {
            const Value* gap = std::find_if(values, end, [](Value value) { return std::isnan(value); });
            if (gap != values)
                total.add(values, gap - values);
            count += gap - values;
            values = gap == end ? end : gap + 1;
        }
    }
    void merge(const OfPresent& other) {
        if (other.count > 0)
            total.merge(other.total);
        count += other.count;
    }
    double result(int64_t) const {
        return count > 0 ? total.result(count) : std::numeric_limits<double>::quiet_NaN();
    }
};

/// Sums distances from the first value, so that a large offset costs no digits.
template <typename T> struct Deviation {
    using Value = T;
    T origin{};
    T distances{};
    double squares = 0;
    double count = 0;

    static Deviation ofZeros(int64_t length) { return {.count = static_cast<double>(length)}; }
    void add(const T* values, int64_t length) {
        if (count == 0)
            origin = values[0];
        for (int64_t i = 0; i < length; ++i) {
            distances += values[i] - origin;
            squares += std::norm(values[i] - origin);
        }
        count += static_cast<double>(length);
    }
    /// The part of `squares` that is due to the origin not being the mean.
    double offsetSquares() const {
        const double square = std::norm(distances);
        return std::isinf(square) ? std::norm(distances / count) * count : square / count;
    }
    double squaredDeviations() const {
        const bool hasOverflowed = std::isinf(squares) && std::isfinite(std::abs(distances));
        return hasOverflowed ? squares : std::abs(squares - offsetSquares());
    }
    /// Chan's pairwise update, which leaves the origin at the mean.
    void merge(const Deviation& other) {
        if (count == 0) {
            *this = other;
            return;
        }
        const T gap = (other.origin - origin) + (other.distances / other.count - distances / count);
        const double share = other.count / (count + other.count);
        const double deviations =
            squaredDeviations() + other.squaredDeviations() + std::norm(gap) * share * count;
        const T shift = distances / count + gap * share;
        const T moved = origin + shift;
        count += other.count;
        distances = (shift - (moved - origin)) * count; // What rounding the origin lost.
        squares = deviations + offsetSquares();
        origin = moved;
    }
    double result(int64_t) const { return std::sqrt(squaredDeviations() / count); }
};

} // namespace tg::totals
