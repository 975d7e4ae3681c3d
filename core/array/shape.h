#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tg {

using Shape = std::vector<int64_t>;
/// One position per axis.
using Index = std::vector<int64_t>;

/// Arithmetic on sizes from a file. Both throw OverLimit rather than wrap.
int64_t checkedAdd(int64_t a, int64_t b);
int64_t checkedMultiply(int64_t a, int64_t b);

constexpr int64_t divideUp(int64_t count, int64_t by) {
    return count / by + (count % by != 0 ? 1 : 0);
}

/// Throws unless the rank, each length and the size in bytes are within our limits.
void validateShape(const Shape& shape, int64_t itemSize);
int64_t elementCount(const Shape& shape);
Shape rowMajorStrides(const Shape& shape, int64_t itemSize = 1);
Shape columnMajorStrides(const Shape& shape, int64_t itemSize = 1);
/// The index of the element that comes `position`th in row-major order.
Index unravel(int64_t position, const Shape& shape);

/// As Python prints a tuple: "()", "(3,)", "(3, 4)".
std::string formatShape(const Shape& shape);
/// "[3, 4]"
std::string formatIndex(const Index& index);

} // namespace tg
