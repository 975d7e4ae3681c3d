#include "core/analysis/summary/value_summary.h"

namespace tg {

Summariser::Summariser(const Array& array, const Box& box) : m_count(elementCount(shapeOf(box))) {
    if (m_count <= ValueSummary::mostValues)
        m_values.emplace(array.dtype);
}

void Summariser::add(const Block& block, int64_t times) {
    Statistics figures = statisticsOf(block);
    const GridHistogram grid = m_values ? GridHistogram() : GridHistogram(block, figures, times);
    for (int64_t* count : {&figures.count, &figures.nan, &figures.inf, &figures.zeros, &figures.finite})
        *count *= times;
    figures.squaredDeviations *= times;
    const std::scoped_lock lock(m_mutex);
    (times > 1 ? m_fill : m_stored).merge(figures);
    m_grid.merge(grid);
    for (int64_t copy = 0; m_values && copy < times; ++copy)
        m_values->addPacked(block.data.text().substr(0, block.count() * dtypeSize(block.dtype)));
}

void Summariser::add(const ValueSummary& part) {
    if (part.values)
        return add(*part.values, 1);
    const std::scoped_lock lock(m_mutex);
    m_stored.merge(part.statistics);
    m_grid.merge(part.grid);
}

SummaryPtr Summariser::finish() {
    // The fill comes first, so that a mean near zero is not the difference of two large numbers.
    ValueSummary summary{m_fill, m_values ? std::optional(m_values->finish()) : std::nullopt, m_grid};
    summary.statistics.merge(m_stored);
    summary.statistics.missing = m_count - summary.statistics.count;
    return std::make_shared<const ValueSummary>(std::move(summary));
}

} // namespace tg
