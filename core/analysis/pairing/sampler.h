#pragma once

#include "core/analysis/derive/transpose.h"

namespace tg {

/// The lengths of the axes in rising order, without those of 1. A transposition keeps them.
Shape sortedLengths(const Shape& shape);

/// Whether it is readable, has values, and has neither items nor columns.
bool canBeSampled(const Array& array);

/// Some values of an array. All its measures are sums of magnitudes, in which the outliers that the layers of
/// a model share count for less than they would in squares.
struct ValueSample {
    /// A string is a hash of it. The median stands in for what is missing or not finite.
    std::vector<double> values;
    /// Around the median, so that weights which all lie near 1 are not alike for that reason.
    double spread = 0;
    /// How far storing the values in their type may have moved them.
    double rounding = 0;
    /// How many differ from the median.
    int64_t varied = 0;
    bool isFloat = false;
    /// Unrelated arrays often have such values: all equal, or but for a few whole numbers.
    bool isUniform = false;
};

/// How near two samples come to each other.
struct SampleDistance {
    double distance = 0;
    size_t orientation = 0;
};

/// Samples all arrays of the same `sortedLengths` at corresponding places, whatever the order of their axes.
/// A sample is one or two patches of neighbouring values, since each of those costs one request to a server,
/// and few chunks or quantised blocks.
class Sampler {
public:
    Sampler(Shape lengths, int64_t valuesPerPatch, int patches);

    bool takesAllValues() const { return m_sides == m_lengths; }
    size_t rank() const { return m_lengths.size(); }
    ValueSample read(const Array& array, Job& job) const;

    /// The ways in which axes of equal length may have changed places. In the first, none has. Each gives,
    /// for a position in one sample, the corresponding position in the other.
    const std::vector<std::vector<uint32_t>>& orientations() const { return m_positions; }
    /// In the first orientation, unless another is clearly nearer.
    SampleDistance compare(const ValueSample& a, const ValueSample& b) const;
    /// What gives an array of shape `b` the axes of one of shape `a`.
    AxisOrder orderFor(const Shape& a, const Shape& b, size_t orientation) const;

private:
    void addOrientation(const std::vector<size_t>& permutation);

    Shape m_lengths;
    Shape m_sides; ///< Of a patch.
    int m_patches;
    std::vector<std::vector<size_t>> m_permutations;
    std::vector<std::vector<uint32_t>> m_positions;
};

} // namespace tg
