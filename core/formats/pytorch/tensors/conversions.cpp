#include "core/formats/pytorch/tensors/conversions.h"

#include "core/array/convert.h"
#include "core/engine/slicer.h"
#include "core/io/bytes/block_source.h"

#include <mutex>

namespace tg::pytorch {
namespace {

/// Given stored numbers in the host's byte order, from item `first` of the array's span on.
using Conversion = std::function<Block(Block stored, int64_t first, Job&)>;

void recode(Array& array, BlockCode code, DType result) {
    validateShape(array.shape, code.plainBytes);
    auto& layout = std::get<Strided>(array.layout);
    const int64_t count = spanOf(array) / code.storedBytes;
    for (int64_t& stride : layout.strides)
        stride = checkedMultiply(stride / code.storedBytes, code.plainBytes);
    layout = {blockSource(layout.source, layout.offset, count, std::move(code)), 0, layout.strides,
              dtypeSize(result)};
    array.dtype = result;
}

void convert(Array& array, DType result, Conversion conversion) {
    const auto& layout = std::get<Strided>(array.layout);
    const auto decode = [conversion = std::move(conversion), dtype = array.dtype, itemSize = layout.itemSize,
                         isSwapped = layout.encoding == Encoding::BigEndian,
                         result](int64_t first, const uint8_t* stored, std::span<uint8_t> plain, Job& job) {
        const int64_t bytes = std::ssize(plain) / dtypeSize(result) * itemSize;
        Block numbers = Block::allocate(dtype, {bytes / dtypeSize(dtype)});
        std::copy_n(stored, bytes, numbers.data.writable().data());
        if (isSwapped)
            swapByteOrder(dtype, numbers.data.writable());
        std::copy_n(conversion(std::move(numbers), first, job).data.data(), plain.size(), plain.data());
    };
    recode(array, {layout.itemSize, dtypeSize(result), decode}, result);
}

/// The values of a small array, read when they are first needed.
class Parameters {
public:
    explicit Parameters(ArrayPtr array) : m_array(std::move(array)) {}

    Block get(Job& job) {
        if (const std::scoped_lock lock(m_mutex); m_values)
            return *m_values;
        const Block values = widened(readBox(*m_array, wholeBox(m_array->shape), job), DType::Float64);
        const std::scoped_lock lock(m_mutex);
        return m_values.emplace(values);
    }

private:
    ArrayPtr m_array;
    std::mutex m_mutex;
    std::optional<Block> m_values;
};

/// Whether an item's place in the span tells its index along `axis`.
bool isSeparable(const Array& array, size_t axis) {
    const Shape& strides = std::get<Strided>(array.layout).strides;
    const int64_t period = checkedMultiply(strides[axis], array.shape[axis]);
    int64_t inner = 0;
    for (size_t other = 0; other < strides.size() && period > 0; ++other) {
        if (other != axis && strides[other] % period != 0)
            inner += strides[other] * (array.shape[other] - 1);
    }
    return inner < strides[axis];
}

} // namespace

int64_t spanOf(const Array& array) {
    if (elementCount(array.shape) == 0)
        return 0;
    const auto& layout = std::get<Strided>(array.layout);
    int64_t span = layout.itemSize;
    for (size_t axis = 0; axis < array.shape.size(); ++axis)
        span = checkedAdd(span, checkedMultiply(layout.strides[axis], array.shape[axis] - 1));
    return span;
}

void widenComplex(Array& array) {
    convert(array, DType::Complex64,
            [](const Block& parts, int64_t, Job&) { return widened(parts, DType::Float32); });
}

void unpackFloat4(Array& array) {
    Shape& strides = std::get<Strided>(array.layout).strides;
    if (!strides.empty() && array.shape.back() > 1 && strides.back() != 1 && spanOf(array) > 0)
        fail(ErrorKind::Unsupported, "a float4 tensor whose last axis is not contiguous is not supported");
    recode(array, bitUnpacking(4), DType::Float4E2M1FN);
    if (strides.empty()) {
        array.shape = {1};
        strides = {0};
    }
    array.shape.back() *= 2;
    strides.back() = 1;
}

void negateOrConjugate(Array& array, bool negates, bool conjugates) {
    if (array.dtype == DType::Bool ||
        (dtypeKind(array.dtype) == DTypeKind::Float && dtypeSize(array.dtype) == 1))
        fail(ErrorKind::Unsupported, "a negated view of {} is not supported", dtypeName(array.dtype));
    convert(array, array.dtype, [=](Block numbers, int64_t, Job&) {
        visitNumeric(numbers.dtype, [&]<typename T>(T) {
            for (T& value : numbers.writable<T>()) {
                if constexpr (isComplex<T>)
                    value = {negates ? -value.real() : value.real(),
                             negates != conjugates ? -value.imag() : value.imag()};
                else if constexpr (std::is_integral_v<T>)
                    value = negates ? static_cast<T>(0 - static_cast<uint64_t>(value)) : value;
                else if constexpr (std::is_floating_point_v<T>)
                    value = negates ? -value : value;
                else if constexpr (sizeof(T) == 2)
                    value.bits ^= negates ? 0x8000 : 0;
            }
        });
        return numbers;
    });
}

void dequantise(Array& array, ArrayPtr scales, ArrayPtr zeroPoints, std::optional<size_t> axis) {
    const int64_t channels = axis ? array.shape[*axis] : 1;
    if (scales->shape != Shape{channels} || zeroPoints->shape != Shape{channels} ||
        scales->dtype == DType::String || zeroPoints->dtype == DType::String)
        fail(ErrorKind::Damaged,
             "its description is damaged: it has no scale and zero point for each channel");
    if (channels > limits::headerBytes / 16)
        fail(ErrorKind::OverLimit, "its scales and zero points are over the limit of 256 MiB");
    const bool hasSeveral = channels > 1 && spanOf(array) > 0;
    if (hasSeveral && !isSeparable(array, *axis))
        fail(ErrorKind::Unsupported, "a quantised view whose channels share values is not supported");
    const auto& layout = std::get<Strided>(array.layout);
    const int64_t run = hasSeveral ? layout.strides[*axis] / layout.itemSize : INT64_MAX;
    convert(array, DType::Float32,
            [=, scales = std::make_shared<Parameters>(std::move(scales)),
             zeroPoints = std::make_shared<Parameters>(std::move(zeroPoints))](const Block& stored,
                                                                               int64_t first, Job& job) {
                const Block levels = widened(stored, DType::Float64);
                const Block scale = scales->get(job);
                const Block zero = zeroPoints->get(job);
                Block values = Block::allocate(DType::Float32, stored.shape);
                for (int64_t i = 0; float& value : values.writable<float>()) {
                    const int64_t channel = (first + i) / run % channels;
                    // Rounded at the same two steps as in PyTorch.
                    const auto level =
                        static_cast<float>(levels.values<double>()[i++] - zero.values<double>()[channel]);
                    value = static_cast<float>(level * scale.values<double>()[channel]);
                }
                return values;
            });
}

} // namespace tg::pytorch
