#pragma once

#include "core/array/block.h"
#include "core/array/slice.h"

#include <algorithm>
#include <random>

// A plain in-memory array, written without the engine, for the engine to be compared with.
namespace tg::test {

/// Seeded, so that a failure comes again.
class Random {
public:
    explicit Random(uint64_t seed) : m_engine(seed) {}

    uint64_t bits() { return m_engine(); }
    /// From 0 to `limit` - 1.
    int64_t below(int64_t limit) { return static_cast<int64_t>(bits() % static_cast<uint64_t>(limit)); }
    /// Both ends included.
    int64_t between(int64_t low, int64_t high) { return low + below(high - low + 1); }
    bool oneIn(int64_t times) { return below(times) == 0; }

private:
    std::mt19937_64 m_engine;
};

template <typename T> Block blockOf(DType dtype, Shape shape, const std::vector<T>& values) {
    Block block = Block::allocate(dtype, std::move(shape));
    std::ranges::copy(values, block.writable<T>().begin());
    return block;
}

/// Numbers have random bits, so floats include NaN. Strings are short and ASCII.
Block randomBlock(DType dtype, const Shape& shape, Random& random);

/// The bytes of one value, or of one string.
std::string_view itemAt(const Block& block, int64_t position);
/// The values of `whole` in `box`, taken one at a time.
Block valuesIn(const Block& whole, const Box& box);

/// Empty if dtype, shape and every bit agree. Otherwise it says where they first differ.
std::string differenceBetween(const Block& actual, const Block& expected);

/// In hex, of the row-major little-endian values. A string counts as its length in 8 bytes, then itself.
std::string sha256Of(const Block& block);

/// A slice expression, and what NumPy makes of it.
struct RandomSlice {
    std::string text;
    Box box;
    Shape shape;
};

/// Draws on integers, negative bounds and steps, bounds beyond the axis, "..." and None.
RandomSlice randomSlice(const Shape& shape, Random& random);

} // namespace tg::test
