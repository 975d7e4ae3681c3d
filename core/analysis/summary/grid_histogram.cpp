#include "core/analysis/summary/grid_histogram.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace tg {
namespace {

constexpr int64_t mostCells = 512;

bool hasWholeNumbers(DType dtype) {
    return dtypeKind(dtype) != DTypeKind::Float && dtypeKind(dtype) != DTypeKind::Complex;
}

int64_t cellOfValue(WideFloat value, int exponent) {
    return static_cast<int64_t>(std::floor(std::ldexp(value, -exponent)));
}

/// On a grid that is `steps` powers of two coarser.
int64_t coarserCell(int64_t cell, int steps) {
    return cell >> std::min(steps, 63);
}

/// The finest grid that covers the range, and whose edges a double holds.
int exponentFor(WideFloat low, WideFloat high, DType dtype) {
    int exponent = hasWholeNumbers(dtype) ? 0 : DBL_MIN_EXP - DBL_MANT_DIG;
    if (const WideFloat largest = std::max(-low, high); largest > 0)
        exponent = std::max(exponent, std::ilogb(largest) - (hasWholeNumbers(dtype) ? 61 : DBL_MANT_DIG - 2));
    if (high > low)
        exponent = std::max(exponent, std::ilogb((high - low) / mostCells));
    while (cellOfValue(high, exponent) - cellOfValue(low, exponent) >= mostCells)
        ++exponent;
    return exponent;
}

Bins binsOnGrid(int64_t first, int64_t count, int64_t width, int exponent, WideFloat shift) {
    Bins bins;
    const WideFloat cell = std::ldexp(1.0L, exponent);
    for (int64_t edge = 0; edge <= count; ++edge)
        bins.edges.push_back(static_cast<WideFloat>(first + edge * width) * cell + shift);
    return bins;
}

} // namespace

GridHistogram::GridHistogram(const Block& block, const Statistics& figures, int64_t times) {
    if (figures.finite == 0)
        return;
    m_exponent = exponentFor(figures.min, figures.max, block.dtype);
    m_first = cellOfValue(figures.min, m_exponent);
    const int64_t cells = cellOfValue(figures.max, m_exponent) - m_first + 1;
    if (cells == 1) {
        m_counts = {figures.finite * times};
        return;
    }
    Bins bins = binsOnGrid(m_first, cells, 1, m_exponent, 0);
    const WideFloat largest = std::max(-bins.edges.front(), bins.edges.back());
    bins.isEven = hasWholeNumbers(block.dtype) ? largest < 0x1p53L : largest < 1e300L && m_exponent > -950;
    std::vector<int64_t> slots(cells + 2);
    countInSlots(block, bins, slots);
    for (const int64_t count : std::span(slots).subspan(1, cells))
        m_counts.push_back(count * times);
}

void GridHistogram::merge(const GridHistogram& other) {
    if (m_counts.empty() || other.m_counts.empty()) {
        if (m_counts.empty())
            *this = other;
        return;
    }
    GridHistogram both;
    const auto cellIn = [&](const GridHistogram& part, int64_t position) {
        return coarserCell(part.m_first + position, both.m_exponent - part.m_exponent);
    };
    int64_t last = 0;
    for (both.m_exponent = std::max(m_exponent, other.m_exponent);; ++both.m_exponent) {
        both.m_first = std::min(cellIn(*this, 0), cellIn(other, 0));
        last =
            std::max(cellIn(*this, std::ssize(m_counts) - 1), cellIn(other, std::ssize(other.m_counts) - 1));
        if (last < both.m_first + mostCells)
            break;
    }
    both.m_counts.resize(last - both.m_first + 1);
    for (const GridHistogram* part : {static_cast<const GridHistogram*>(this), &other}) {
        for (int64_t position = 0; const int64_t count : part->m_counts)
            both.m_counts[cellIn(*part, position++) - both.m_first] += count;
    }
    *this = std::move(both);
}

Histogram GridHistogram::histogram(int64_t most, DType dtype) const {
    const int64_t width = divideUp(std::ssize(m_counts), most);
    const int64_t count = divideUp(std::ssize(m_counts), width);
    Histogram result{binsOnGrid(m_first, count, width, m_exponent, hasWholeNumbers(dtype) ? -0.5L : 0),
                     std::vector<int64_t>(count)};
    for (int64_t cell = 0; cell < std::ssize(m_counts); ++cell)
        result.counts[cell / width] += m_counts[cell];
    return result;
}

} // namespace tg
