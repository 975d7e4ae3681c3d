#pragma once

#include "tests/support/files.h"
#include "tests/support/made.h"

namespace tg::test {

/// Writes an .npy whose value at each row-major position is `valueAt(position)`, and gives its path.
template <typename ValueAt>
std::string writeNpy(const Scratch& scratch, const std::string& name, DType dtype, const Shape& shape,
                     ValueAt valueAt) {
    Block block = Block::allocate(dtype, shape);
    for (int64_t position = 0; auto& value : block.writable<decltype(valueAt(0))>())
        value = valueAt(position++);
    return scratch.write(name, npyFile(block));
}

/// The same, of float32 values that count from 0.
inline std::string writeCounting(const Scratch& scratch, const std::string& name, const Shape& shape) {
    return writeNpy(scratch, name, DType::Float32, shape, [](int64_t i) { return static_cast<float>(i); });
}

} // namespace tg::test
