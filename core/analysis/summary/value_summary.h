#pragma once

#include "core/analysis/summary/grid_histogram.h"
#include "core/array/block_builder.h"

#include <mutex>

namespace tg {

/// What one pass over a box leaves, from which its statistics and its histogram come with no other.
struct ValueSummary {
    static constexpr int64_t mostValues = 1 << 20;

    Statistics statistics;
    /// If they are no more than that, the values themselves, along one axis and in no order.
    std::optional<Block> values;
    /// Otherwise this.
    GridHistogram grid;
};

using SummaryPtr = std::shared_ptr<const ValueSummary>;

/// Makes the summary of a box of numbers. Several workers may add to it at once.
class Summariser {
public:
    Summariser(const Array& array, const Box& box);

    /// Values that are not missing, each of which counts `times`.
    void add(const Block& block, int64_t times);
    /// That of a part of the box.
    void add(const ValueSummary& part);
    /// The values that have not been added count as missing.
    SummaryPtr finish();

private:
    int64_t m_count;
    std::mutex m_mutex;
    Statistics m_fill;
    Statistics m_stored;
    std::optional<BlockBuilder> m_values;
    GridHistogram m_grid;
};

// The picture, the inspector, the histogram and the scan share their passes through these. What is kept
// belongs to one ArrayPtr, and does not keep it alive: the latest few summaries, and the statistics of some
// thousands of whole arrays. Jobs that ask about the same box at once wait for one of them.

/// For one who has read the box for another purpose.
void keepSummary(const ArrayPtr& array, const Box& box, const SummaryPtr& summary);
bool hasSummary(const ArrayPtr& array, const Box& box);
/// Reads what no kept summary covers. The array holds numbers, and has no items.
SummaryPtr summaryOf(const ArrayPtr& array, const Box& box, Job& job);

/// Whether `wholeStatistics` would read no values.
bool hasWholeStatistics(const ArrayPtr& array);

/// A summary about doubles the work of a pass.
enum class Keep { Statistics, Summary };

/// Of any array. Its checksums have been compared, even if a picture made the pass.
Statistics wholeStatistics(const ArrayPtr& array, Keep keep, Job& job);

} // namespace tg
