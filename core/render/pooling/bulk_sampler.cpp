#include "core/render/pooling/bulk_sampler.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

/// Gathers the values of a block whose row-major positions in a larger box are multiples of a step.
class StepWalk {
public:
    StepWalk(const Block& block, const Shape& box, int64_t step)
        : m_block(block), m_step(step), m_strides(box.size(), 1), m_runAxis(box.size()) {
        for (size_t axis = box.size(); axis-- > 1;)
            m_strides[axis - 1] = m_strides[axis] * box[axis];
        for (bool isWhole = true; isWhole && m_runAxis > 0;
             isWhole = block.shape[m_runAxis] == box[m_runAxis])
            m_runLength *= block.shape[--m_runAxis];
    }

    std::vector<uint8_t> gather(const Index& origin) && {
        visit(0, std::inner_product(origin.begin(), origin.end(), m_strides.begin(), int64_t{0}) % m_step);
        return std::move(m_bytes);
    }

private:
    /// `phase` is how far the first value lies past a multiple of the step.
    void visit(size_t axis, int64_t phase) {
        if (axis == m_runAxis) {
            for (int64_t i = phase == 0 ? 0 : m_step - phase; i < m_runLength; i += m_step)
                take(m_position + i);
            m_position += m_runLength;
            return;
        }
        // A tile may have millions of short rows, so none costs a division.
        const int64_t advance = m_strides[axis] % m_step;
        for (int64_t i = 0; i < m_block.shape[axis]; ++i) {
            visit(axis + 1, phase);
            phase += advance - (phase + advance >= m_step ? m_step : 0);
        }
    }

    void take(int64_t position) {
        const uint8_t* value = m_block.data.data() + position * m_size;
        if (!m_block.isMissing(position))
            m_bytes.insert(m_bytes.end(), value, value + m_size);
    }

    const Block& m_block;
    int64_t m_size = dtypeSize(m_block.dtype);
    int64_t m_step;
    Shape m_strides;
    /// From this axis on, the block's values are neighbours in the box too.
    size_t m_runAxis;
    int64_t m_runLength = 1;
    int64_t m_position = 0;
    std::vector<uint8_t> m_bytes;
};

double valueOfRank(std::vector<double>& values, size_t rank) {
    const auto at = values.begin() + static_cast<ptrdiff_t>(rank);
    std::ranges::nth_element(values, at);
    return *at;
}

} // namespace

BulkSampler::BulkSampler(const PlaneSpec& spec, DType dtype, Shape shape)
    : m_isWanted(spec.rowAxis != noAxis && spec.channelAxis == noAxis && dtype != DType::Bool &&
                 dtypeKind(dtype) < DTypeKind::Time),
      m_part(spec.part), m_shape(std::move(shape)) {
    const int64_t count = std::max<int64_t>(1, elementCount(m_shape));
    m_step = divideUp(count, 8192);
    // Otherwise the steps could keep to a few columns.
    while (std::gcd(m_step, count) != 1)
        ++m_step;
}

void BulkSampler::add(const Block& block, const Index& origin) {
    if (!m_isWanted || block.count() == 0)
        return;
    const std::vector<uint8_t> bytes = StepWalk(block, m_shape, m_step).gather(origin);
    std::vector<double> values(bytes.size() / dtypeSize(block.dtype));
    if (!values.empty())
        toDoubles(block.dtype, bytes.data(), values, m_part);
    keep(values);
}

void BulkSampler::addFill(const Block& value, int64_t count) {
    if (!m_isWanted)
        return;
    double number = 0;
    toDoubles(value.dtype, value.data.data(), {&number, 1}, m_part);
    const std::scoped_lock lock(m_mutex);
    if (std::isfinite(number))
        m_fills[number] += count;
}

void BulkSampler::keep(const std::vector<double>& values) {
    const std::scoped_lock lock(m_mutex);
    std::ranges::copy_if(values, std::back_inserter(m_sample),
                         [](double each) { return std::isfinite(each); });
}

void BulkSampler::describe(ValueRange& range) {
    if (!m_isWanted)
        return;
    range.bulkLow = range.low;
    range.bulkHigh = range.high;
    for (const auto& [fill, cells] : m_fills)
        m_sample.insert(m_sample.end(), cells / m_step, fill);
    if (m_sample.empty())
        return;
    const int64_t negative = std::ranges::count_if(m_sample, [](double each) { return each < 0; });
    const int64_t positive = std::ranges::count_if(m_sample, [](double each) { return each > 0; });
    range.isSigned = negative > 0 && 4 * std::min(negative, positive) >= negative + positive;

    const double median = valueOfRank(m_sample, m_sample.size() / 2);
    if (2 * std::ranges::count(m_sample, median) > std::ssize(m_sample))
        std::erase(m_sample, median);
    if (const size_t tail = m_sample.size() / 50; tail > 0) {
        range.bulkLow = std::min(median, valueOfRank(m_sample, tail));
        range.bulkHigh = std::max(median, valueOfRank(m_sample, m_sample.size() - 1 - tail));
    }
}

} // namespace tg
