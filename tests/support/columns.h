#pragma once

#include "core/array/array.h"

#include <algorithm>

// Small arrays, spelt out.
namespace tg::test {

inline Array stringsOf(std::string name, const std::vector<std::string_view>& strings) {
    return *arrayOf(std::move(name), Block::ofStrings({std::ssize(strings)}, strings));
}

template <typename T>
Array numbersOf(std::string name, DType dtype, const std::vector<T>& values, Shape shape = {}) {
    Block block = Block::allocate(dtype, shape.empty() ? Shape{std::ssize(values)} : shape);
    std::ranges::copy(values, block.writable<T>().begin());
    return *arrayOf(std::move(name), block);
}

inline Array integersOf(std::string name, const std::vector<int64_t>& values) {
    return numbersOf(std::move(name), DType::Int64, values);
}

inline Array lacking(Array array, const std::vector<uint8_t>& marks) {
    array.validity = std::make_shared<const Array>(numbersOf("marks", DType::Bool, marks, array.shape));
    return array;
}

} // namespace tg::test
