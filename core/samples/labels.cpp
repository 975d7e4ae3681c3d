#include "core/samples/labels.h"

#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/samples/pairing.h"
#include "core/samples/samples.h"
#include "core/text/text.h"

#include <algorithm>
#include <cmath>

namespace tg {
namespace {

/// A run of labels, read in whichever form the caller has settled on.
class LabelRows {
public:
    LabelRows(const Array& array, Block block, int64_t firstSample)
        : m_array(array), m_block(std::move(block)), m_width(sampleValues(array)),
          m_firstSample(firstSample) {
        if (array.dtype != DType::String) {
            m_values.resize(m_block.count());
            toDoubles(array.dtype, m_block.data.data(), m_values);
        }
    }

    std::optional<int64_t> hotColumn(int64_t row) const {
        const auto values = std::span(m_values).subspan(row * m_width, m_width);
        const auto hot = std::ranges::find(values, 1.0);
        if (hot == values.end() || std::ranges::count(values, 0.0) != m_width - 1)
            return std::nullopt;
        return hot - values.begin();
    }

    Label oneHot(int64_t row) const {
        if (m_block.isMissing(row * m_width))
            return std::monostate();
        if (const auto column = hotColumn(row))
            return *column;
        fail(ErrorKind::Usage, "{} does not hold labels: row {} is not one-hot", m_array.place(),
             m_firstSample + row);
    }

    Label firstColumn(int64_t row) const {
        const int64_t at = row * m_width;
        if (m_block.isMissing(at))
            return std::monostate();
        if (m_array.dtype == DType::String)
            return std::string(m_block.stringAt(at));
        if (m_array.dtype == DType::Int64 ||
            (m_array.dtype == DType::UInt64 && m_block.values<int64_t>()[at] >= 0))
            return m_block.values<int64_t>()[at];
        if (!(std::abs(m_values[at]) < 0x1p63) || m_values[at] != std::floor(m_values[at]))
            fail(ErrorKind::Usage, "{} does not hold labels: {}, at index {}, is not a class number",
                 m_array.place(), m_block.textAt(at), m_firstSample + row);
        return static_cast<int64_t>(m_values[at]);
    }

private:
    const Array& m_array;
    Block m_block;
    std::vector<double> m_values;
    int64_t m_width;
    int64_t m_firstSample;
};

} // namespace

bool hasQmnistForm(const Array& labels) {
    return labels.dtype == DType::Int32 && labels.shape.size() == 2 && labels.shape[1] == 8;
}

std::vector<int32_t> readLabels(const Array& labels, LabelNumbers& numbers, Job& job) {
    constexpr size_t mostClasses = 1'000'000;
    if (const Error* problem = labels.problem())
        throw problem->within(labels.place());
    if (!mayBeLabels(labels) || sampleValues(labels) == 0 || sampleValues(labels) > int64_t{mostClasses})
        fail(ErrorKind::Usage, "{} does not hold labels: it is {} {}", labels.place(), labels.typeName(),
             formatShape(labels.shape));
    const AxisCuts runs = AxisCuts::every(65'536 / sampleValues(labels), labels.shape[0]);
    std::vector<int32_t> result;
    bool isOneHot = sampleValues(labels) > 1;
    for (int64_t run = 0; run < runs.parts(); ++run) {
        const int64_t count = runs.end(run) - runs.begin(run);
        const LabelRows rows(labels,
                             readWithValidity(labels, sampleBox(labels.shape, runs.begin(run), count), job),
                             runs.begin(run));
        if (run == 0 && hasQmnistForm(labels))
            isOneHot = rows.hotColumn(0).has_value();
        for (int64_t row = 0; row < count; ++row) {
            const auto next = static_cast<int32_t>(numbers.size());
            result.push_back(
                numbers.try_emplace(isOneHot ? rows.oneHot(row) : rows.firstColumn(row), next).first->second);
        }
        if (numbers.size() > mostClasses)
            fail(ErrorKind::OverLimit, "{} has more than the limit of {} classes", labels.place(),
                 formatCount(mostClasses));
    }
    verifyAfterReading(labels, wholeBox(labels.shape), job);
    return result;
}

} // namespace tg
