#pragma once

#include "core/render/pooling/binning.h"

#include <atomic>
#include <mutex>

namespace tg {

/// Gathers which labels each bin holds, for as long as all the values can be labels. Several
/// threads may add at once.
class LabelPool {
public:
    LabelPool(const Binning& binning, DType dtype, Plane& plane);

    void add(const Tile& tile);
    void add(const FillTile& tile);
    /// As Binning::VisitCells.
    void add(int64_t bin, const CellRect& cells, double value);
    /// Sets the plane's `tally` and `labels`.
    void finish();

private:
    /// Both say whether the values can be labels.
    template <typename T> bool addRow(const CellRun& row);
    template <typename T> bool addRun(const CellRun& run);
    void prepare();
    void note(int64_t bin, uint64_t bits);
    void chooseLabels(int64_t first, int64_t count);

    const Binning& m_binning;
    DType m_dtype;
    Plane& m_plane;
    std::atomic<bool> m_isPossible;
    std::once_flag m_prepared;
    std::vector<uint64_t> m_held; ///< The bits of a LabelSet, for each bin.
    /// One cell of each bin is its sample. Its row differs from one column of bins to the next, and its
    /// column from row to row, so that no regular pattern is missed. Both count within the bin.
    std::vector<int64_t> m_sampleRows;
    std::vector<int64_t> m_sampleColumns;
    std::vector<uint8_t> m_samples;
    std::mutex m_mutex;
};

} // namespace tg
