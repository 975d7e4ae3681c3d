#pragma once

#include "core/array/array.h"
#include "core/io/bytes/byte_source.h"

#include <bit>
#include <mutex>

// The values of a matrix as versions 4 to 7 store them: in column-major order, and the real parts first.
namespace tg::matlab {

struct StoredNumbers {
    ByteSourcePtr source;
    int64_t offset = 0;
    DType dtype = DType::Float64;
    std::endian order = std::endian::little;
};

/// In the dtype in which they are stored.
Array realMatrix(const StoredNumbers& numbers, const Shape& shape);
/// `dtype` is complex. `findImaginary` is called once values are read.
Array complexMatrix(const StoredNumbers& real, std::function<StoredNumbers(Job&)> findImaginary,
                    const Shape& shape, DType dtype);
Block readNumbers(const StoredNumbers& numbers, int64_t first, int64_t count, Job& job);

/// `find`, remembering its result. It is for what lies too deep in a compressed stream to find on opening.
template <typename T> std::function<T(Job&)> remembered(std::function<T(Job&)> find) {
    struct Memory {
        std::mutex mutex;
        std::optional<T> value;
    };
    return [find = std::move(find), memory = std::make_shared<Memory>()](Job& job) -> T {
        if (const std::scoped_lock lock(memory->mutex); memory->value)
            return *memory->value;
        // Not under the lock, where another job could not be cancelled.
        T found = find(job);
        const std::scoped_lock lock(memory->mutex);
        return memory->value.emplace(std::move(found));
    };
}

/// The problem of a file that goes on with something else than a variable, or `isCut` inside a header.
Error noVariableAt(int64_t offset, bool isCut);

/// Loads numbers with scipy.io.loadmat. `indices` lead to them from the variable, and are Python.
Origin loadmatOrigin(std::string variable, std::string indices = {});

} // namespace tg::matlab
