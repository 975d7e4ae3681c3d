#pragma once

#include "core/analysis/columns/cell_preview.h"
#include "core/samples/gathering.h"

// Some rows of a table of two axes, in any order.
namespace tg {

/// Which row stands at each position of a list. It is cheap to copy.
class RowOrder {
public:
    /// Every row, in the table's own order.
    RowOrder() = default;
    /// `indices` are of a table that has so many `rows`.
    RowOrder(SampleList indices, int64_t rows);

    /// Nothing for every row in the table's own order.
    const std::optional<SharedSamples>& listed() const { return m_listed; }
    /// The same in rising order, which is the cheapest to read. Nothing if they are every row.
    const std::optional<SharedSamples>& subset() const { return m_subset; }

    int64_t indexAt(int64_t position) const { return m_listed ? m_listed->list()[position] : position; }
    std::optional<int64_t> positionOf(int64_t index) const;
    SampleList indicesAt(int64_t first, int64_t count) const;
    bool operator==(const RowOrder& other) const { return m_listed == other.m_listed; }

private:
    std::optional<SharedSamples> m_listed;
    std::optional<SharedSamples> m_subset;
};

/// In linear time, unless one is there twice. All are below `rows`.
SampleList inRisingOrder(SampleList indices, int64_t rows);

/// As `previewCells`, for these rows. It reads no others, and waits for no checksum.
std::vector<CellPreview> previewRows(const Array& table, const SampleList& rows, const Range& columns,
                                     Job& job);

/// Some rows and columns as a table of their own, which is read and verified on demand. Without `rows`, it
/// has them all.
ArrayPtr partOfTable(const Array& table, const std::optional<SharedSamples>& rows, const Range& columns,
                     const Runtime& runtime);

} // namespace tg
