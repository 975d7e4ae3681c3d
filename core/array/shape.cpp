#include "core/array/shape.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg {
namespace {

[[noreturn]] void failOverflow() {
    fail(ErrorKind::OverLimit, "a size is over the limit of 2^63 bytes");
}

} // namespace

int64_t checkedAdd(int64_t a, int64_t b) {
    int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum))
        failOverflow();
    return sum;
}

int64_t checkedMultiply(int64_t a, int64_t b) {
    int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product))
        failOverflow();
    return product;
}

void validateShape(const Shape& shape, int64_t itemSize) {
    if (std::ssize(shape) > limits::rank)
        fail(ErrorKind::OverLimit, "rank {} is over the limit of {}", shape.size(), limits::rank);
    int64_t bytes = std::max<int64_t>(itemSize, 1);
    for (const int64_t length : shape) {
        if (length < 0)
            fail(ErrorKind::Damaged, "the shape {} has a negative length", formatShape(shape));
        // An empty array still has strides, which must not overflow either.
        bytes = checkedMultiply(bytes, std::max<int64_t>(length, 1));
    }
}

int64_t elementCount(const Shape& shape) {
    int64_t count = 1;
    for (const int64_t length : shape)
        count = checkedMultiply(count, length);
    return count;
}

Shape rowMajorStrides(const Shape& shape, int64_t itemSize) {
    Shape strides = columnMajorStrides(Shape(shape.rbegin(), shape.rend()), itemSize);
    std::ranges::reverse(strides);
    return strides;
}

Shape columnMajorStrides(const Shape& shape, int64_t itemSize) {
    Shape strides;
    for (int64_t stride = itemSize; const int64_t length : shape) {
        strides.push_back(stride);
        stride = checkedMultiply(stride, length);
    }
    return strides;
}

Index unravel(int64_t position, const Shape& shape) {
    Index index(shape.size());
    for (size_t axis = shape.size(); axis-- > 0;) {
        index[axis] = position % shape[axis];
        position /= shape[axis];
    }
    return index;
}

std::string formatShape(const Shape& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string formatIndex(const Index& index) {
    return fmt::format("[{}]", fmt::join(index, ", "));
}

} // namespace tg
