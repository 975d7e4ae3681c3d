#include "core/formats/matlab/stored_numbers.h"

#include "core/formats/matlab/classes.h"
#include "core/formats/support/python_loader.h"
#include "core/io/bytes/block_source.h"

#include <cstring>

namespace tg::matlab {
namespace {

Block inHostOrder(const uint8_t* bytes, int64_t count, const StoredNumbers& like) {
    Block block = Block::allocate(like.dtype, {count});
    std::copy_n(bytes, block.data.size(), block.data.writable().data());
    if (like.order != std::endian::native)
        swapByteOrder(like.dtype, block.data.writable());
    return block;
}

template <typename T> void joinParts(const Block& real, const Block& imaginary, uint8_t* out) {
    for (size_t i = 0; const T part : real.values<T>()) {
        const std::array<T, 2> both{part, imaginary.values<T>()[i]};
        std::memcpy(out + i++ * sizeof(both), both.data(), sizeof(both));
    }
}

} // namespace

Array realMatrix(const StoredNumbers& numbers, const Shape& shape) {
    const int64_t size = dtypeSize(numbers.dtype);
    numbers.source->require(numbers.offset, checkedMultiply(elementCount(shape), size), "the matrix");
    return {.dtype = numbers.dtype,
            .shape = shape,
            .layout =
                Strided{numbers.source, numbers.offset, columnMajorStrides(shape, size), size,
                        numbers.order == std::endian::big ? Encoding::BigEndian : Encoding::LittleEndian}};
}

Array complexMatrix(const StoredNumbers& real, std::function<StoredNumbers(Job&)> findImaginary,
                    const Shape& shape, DType dtype) {
    const auto decode = [real, dtype, imaginary = remembered(std::move(findImaginary))](
                            int64_t first, const uint8_t* stored, std::span<uint8_t> plain, Job& job) {
        const int64_t count = std::ssize(plain) / dtypeSize(dtype);
        const DType part = dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
        (part == DType::Float32
             ? joinParts<float>
             : joinParts<double>)(castNumbers(inHostOrder(stored, count, real), part),
                                  castNumbers(readNumbers(imaginary(job), first, count, job), part),
                                  plain.data());
    };
    const ByteSourcePtr joined = blockSource(real.source, real.offset, elementCount(shape),
                                             {dtypeSize(real.dtype), dtypeSize(dtype), decode});
    return realMatrix({joined, 0, dtype, std::endian::native}, shape);
}

Block readNumbers(const StoredNumbers& numbers, int64_t first, int64_t count, Job& job) {
    const int64_t size = dtypeSize(numbers.dtype);
    return inHostOrder(numbers.source->fetch(numbers.offset + first * size, count * size, job).data(), count,
                       numbers);
}

Error noVariableAt(int64_t offset, bool isCut) {
    if (isCut)
        return {ErrorKind::Truncated,
                fmt::format("the file is truncated: it ends inside the variable at offset {}", offset)};
    return {
        ErrorKind::Damaged,
        fmt::format("the file is damaged: no variable begins at offset {}, so the rest is not read", offset)};
}

Origin loadmatOrigin(std::string variable, std::string indices) {
    const auto load = [indices = std::move(indices)](PythonLoader& loader) {
        // SciPy cannot read a part of a variable.
        if (loader.array.byteSize() > 2 * GiB)
            return false;
        loader.script.import("scipy.io");
        loader.script.add(fmt::format("stored = scipy.io.loadmat({0}, variable_names=[{1}])[{1}]{2}",
                                      loader.file().open(loader.script, PythonFile::Need::Seeking),
                                      loader.quotedKey(), indices));
        // Its own mat_dtype would drop imaginary parts.
        return loader.finish(fmt::format(R"(stored{}.astype("{}"))",
                                         loader.array.sparse() ? ".toarray()" : "",
                                         dtypeName(loader.array.dtype)));
    };
    return {.recipe = load, .key = std::move(variable)};
}

} // namespace tg::matlab
