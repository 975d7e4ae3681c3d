#include "core/analysis/pairing/sampler.h"

#include "core/array/convert.h"
#include "core/engine/missing_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tg {
namespace {

/// All that five axes of one length have.
constexpr size_t mostOrientations = 120;

/// The axes that `sortedLengths` stands for.
std::vector<size_t> sortedAxes(const Shape& shape) {
    std::vector<size_t> axes;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] != 1)
            axes.push_back(axis);
    }
    std::ranges::stable_sort(axes, {}, [&](size_t axis) { return shape[axis]; });
    return axes;
}

/// As near to a cube of `values` as the lengths allow. Equal lengths get equal sides.
Shape patchSides(const Shape& lengths, int64_t values) {
    Shape sides;
    for (size_t axis = 0; axis < lengths.size(); ++axis) {
        const double left = static_cast<double>(values) / static_cast<double>(elementCount(sides));
        const auto even = std::llround(std::pow(left, 1.0 / static_cast<double>(lengths.size() - axis)));
        const bool repeats = axis > 0 && lengths[axis] == lengths[axis - 1];
        sides.push_back(repeats ? sides.back() : std::clamp<int64_t>(even, 1, lengths[axis]));
    }
    return sides;
}

/// Steps through the permutations that move an axis only among those of its length.
bool nextPermutation(std::vector<size_t>& permutation, const Shape& lengths) {
    for (auto first = lengths.begin(); first != lengths.end();) {
        const auto last = std::upper_bound(first, lengths.end(), *first);
        if (std::next_permutation(permutation.begin() + (first - lengths.begin()),
                                  permutation.begin() + (last - lengths.begin())))
            return true;
        first = last;
    }
    return false;
}

/// A bound on the mean error of storing a value, as a share of the mean magnitude.
double relativeRounding(const Array& array) {
    if (!array.storage.storedType.empty() && array.storage.storedBytes) {
        // Quantised blocks lose about 2^(1 - bits), and more where a block has outliers.
        const double bits = 8 * static_cast<double>(*array.storage.storedBytes) /
                            static_cast<double>(elementCount(array.shape));
        if (bits < 16 && dtypeKind(array.dtype) == DTypeKind::Float)
            return 5 * std::exp2(-bits);
    }
    switch (array.dtype) {
    case DType::Float64:
    case DType::Complex128:
        return 0x1p-53;
    case DType::Float32:
    case DType::Complex64:
        return 0x1p-24;
    case DType::Float16:
        return 0x1p-11;
    case DType::BFloat16:
        return 0x1p-8;
    case DType::Float8E4M3FN:
    case DType::Float8E4M3FNUZ:
    case DType::Float6E2M3FN:
        return 0x1p-4;
    default:
        return dtypeKind(array.dtype) == DTypeKind::Float ? 0x1p-3 : 0;
    }
}

/// With NaN for what is missing.
Block patchAsDoubles(const Array& array, const Box& box, Job& job) {
    // A checksum would take all of the array. The comparison that follows verifies it.
    const Block block = array.validity
                            ? readWithValidity(array, box, job)
                            : within(array.place(), [&] { return readUnverified(array, box, job); });
    Block result = Block::allocate(DType::Float64, block.shape);
    const std::span<double> values = result.writable<double>();
    if (block.dtype != DType::String)
        toDoubles(block.dtype, block.data.data(), values, ComplexPart::Real);
    for (int64_t i = 0; i < std::ssize(values); ++i) {
        if (block.isMissing(i))
            values[i] = NAN;
        else if (block.dtype == DType::String)
            values[i] = static_cast<uint32_t>(std::hash<std::string_view>()(block.stringAt(i)));
    }
    return result;
}

double finiteMedian(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.empty() ? 0 : *middle;
}

void measure(ValueSample& sample, const Array& array) {
    constexpr double largest = 1e300; // So that no sum overflows.
    const double median = std::clamp(finiteMedian(sample.values), -largest, largest);
    double magnitude = 0;
    bool areWhole = true;
    for (double& value : sample.values) {
        // Adding 0 turns -0 into 0, so that equal values have equal bytes.
        value = (std::isfinite(value) ? std::clamp(value, -largest, largest) : median) + 0.0;
        magnitude += std::abs(value);
        sample.spread += std::abs(value - median);
        sample.varied += value != median ? 1 : 0;
        areWhole = areWhole && value == std::floor(value);
    }
    sample.rounding = relativeRounding(array) * magnitude;
    if (array.dtype == DType::Float16) // Small biases are subnormal in it.
        sample.rounding += 0x1p-25 * static_cast<double>(sample.values.size());
    sample.isFloat =
        dtypeKind(array.dtype) == DTypeKind::Float || dtypeKind(array.dtype) == DTypeKind::Complex;
    sample.isUniform = sample.varied < (areWhole ? 5 : 1);
}

} // namespace

Shape sortedLengths(const Shape& shape) {
    Shape lengths = shape;
    std::erase(lengths, 1);
    std::ranges::sort(lengths);
    return lengths;
}

bool canBeSampled(const Array& array) {
    return !array.problem() && !array.items() && !array.table() && elementCount(array.shape) > 0;
}

Sampler::Sampler(Shape lengths, int64_t valuesPerPatch, int patches)
    : m_lengths(std::move(lengths)), m_sides(m_lengths), m_patches(1) {
    if (elementCount(m_lengths) > valuesPerPatch * patches) {
        m_sides = patchSides(m_lengths, valuesPerPatch);
        m_patches = patches;
    }
    std::vector<size_t> permutation(rank());
    std::iota(permutation.begin(), permutation.end(), 0);
    addOrientation(permutation);
    while (m_positions.size() < mostOrientations && nextPermutation(permutation, m_lengths))
        addOrientation(permutation);
}

void Sampler::addOrientation(const std::vector<size_t>& permutation) {
    const Shape strides = rowMajorStrides(m_sides);
    const int64_t patchSize = elementCount(m_sides);
    std::vector<uint32_t> positions(m_patches * patchSize);
    for (int64_t i = 0; i < std::ssize(positions); ++i) {
        int64_t position = i - i % patchSize;
        for (size_t axis = 0; axis < rank(); ++axis)
            position += i / strides[axis] % m_sides[axis] * strides[permutation[axis]];
        positions[i] = static_cast<uint32_t>(position);
    }
    m_permutations.push_back(permutation);
    m_positions.push_back(std::move(positions));
}

ValueSample Sampler::read(const Array& array, Job& job) const {
    const std::vector<size_t> axes = sortedAxes(array.shape);
    ValueSample sample;
    sample.values.reserve(m_positions[0].size());
    for (int patch = 0; patch < m_patches; ++patch) {
        Box box = wholeBox(array.shape);
        // Away from the edges, where padding lies, but the first early in a compressed stream.
        for (size_t axis = 0; axis < rank(); ++axis)
            box[axes[axis]] = {(m_lengths[axis] - m_sides[axis]) / 8 * (1 + 5 * patch), 1, m_sides[axis]};
        const Block values = transposed(patchAsDoubles(array, box, job), {axes.begin(), axes.end()});
        std::ranges::copy(values.values<double>(), std::back_inserter(sample.values));
    }
    measure(sample, array);
    return sample;
}

SampleDistance Sampler::compare(const ValueSample& a, const ValueSample& b) const {
    SampleDistance best;
    for (size_t orientation = 0; orientation < m_positions.size(); ++orientation) {
        double distance = 0;
        for (size_t i = 0; const uint32_t position : m_positions[orientation])
            distance += std::abs(a.values[i++] - b.values[position]);
        // Noise alone must not turn a symmetric matrix.
        if (orientation == 0 || distance < best.distance / (best.orientation == 0 ? 1.5 : 1))
            best = {distance, orientation};
    }
    return best;
}

AxisOrder Sampler::orderFor(const Shape& a, const Shape& b, size_t orientation) const {
    const std::vector<size_t> axesA = sortedAxes(a);
    const std::vector<size_t> axesB = sortedAxes(b);
    AxisOrder order(a.size());
    for (size_t axis = 0; axis < rank(); ++axis)
        order[axesA[axis]] = axesB[m_permutations[orientation][axis]];
    return order;
}

} // namespace tg
