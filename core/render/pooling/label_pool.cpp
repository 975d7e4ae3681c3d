#include "core/render/pooling/label_pool.h"

#include "core/render/pooling/outliers.h"

#include <bit>
#include <cstring>
#include <random>

namespace tg {
namespace {

constexpr uint64_t bitOf(int slot) {
    return uint64_t{1} << slot;
}

template <typename T> int slotOf(T value) {
    return std::in_range<int64_t>(value) ? LabelSet::slotOf(static_cast<int64_t>(value)) : LabelSet::noSlot;
}

template <typename T> uint64_t bitsOf(const T* values, int64_t count) {
    static constexpr auto ofBytes = [] {
        std::array<uint64_t, 256> table{};
        for (int byte = 0; byte < 256; ++byte)
            table[byte] = bitOf(LabelSet::slotOf(std::is_signed_v<T> && byte > 127 ? byte - 256 : byte));
        return table;
    }();
    uint64_t bits = 0;
    for (int64_t i = 0; i < count; ++i)
        bits |= sizeof(T) == 1 ? ofBytes[static_cast<uint8_t>(values[i])] : bitOf(slotOf(values[i]));
    return bits;
}

template <typename Visit> void forEachSlot(uint64_t bits, const Visit& visit) {
    for (; bits != 0; bits &= bits - 1)
        visit(std::countr_zero(bits));
}

} // namespace

LabelPool::LabelPool(const Binning& binning, DType dtype, Plane& plane)
    : m_binning(binning), m_dtype(dtype), m_plane(plane) {
    plane.tally.include(dtype, nullptr, 0);
    m_isPossible = plane.tally.canBeLabels();
}

void LabelPool::prepare() {
    std::call_once(m_prepared, [this] {
        m_held.resize(m_plane.values.size());
        m_samples.resize(m_plane.values.size());
        std::mt19937_64 random; // Unseeded, for the same picture each time.
        const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
        for (int64_t column = 0; column < m_plane.width(); ++column)
            m_sampleRows.push_back(below(m_plane.rowBin));
        for (int64_t row = 0; row < m_plane.height(); ++row)
            m_sampleColumns.push_back(below(m_plane.columnBin));
    });
}

void LabelPool::note(int64_t bin, uint64_t bits) {
    const std::atomic_ref held(m_held[bin]);
    if ((bits & ~held.load(std::memory_order_relaxed)) != 0)
        held.fetch_or(bits, std::memory_order_relaxed);
}

template <typename T> bool LabelPool::addRun(const CellRun& run) {
    const auto* values = reinterpret_cast<const T*>(run.values);
    const int64_t side = m_plane.columnBin;
    int64_t bin = m_binning.binAt(run.layer, run.row, run.column);
    const CellRect first = m_binning.cellsOf(bin);
    const int64_t sampleColumn = m_sampleColumns[run.row / m_plane.rowBin];
    const int64_t* sampleRow = &m_sampleRows[run.column / side];
    const int64_t last = m_plane.cells.columns - 1 - run.column;
    uint64_t all = 0;
    for (int64_t start = first.column - run.column; start < run.count; start += side, ++bin, ++sampleRow) {
        const int64_t from = std::max<int64_t>(start, 0);
        const int64_t end = std::min(start + side, run.count);
        const uint64_t bits = bitsOf(values + from, end - from);
        all |= bits;
        note(bin, bits);
        const int64_t at = std::min(start + sampleColumn, last);
        // The rows up to the sample's all set it, since that one is skipped if it repeats the last.
        const int64_t row = first.row + std::min(*sampleRow, first.rows - 1);
        if (row >= run.row && row < run.tileRows.at(run.tileRows.count) && at >= from && at < end)
            m_samples[bin] = static_cast<uint8_t>(slotOf(values[at]));
    }
    return (all & bitOf(LabelSet::noSlot)) == 0;
}

/// Most of a mask's row repeats the one above, and so tells its bins nothing new.
template <typename T> bool LabelPool::addRow(const CellRun& row) {
    if (row.row == row.tileRows.start || row.row % m_plane.rowBin == 0)
        return addRun<T>(row);
    constexpr int64_t length = 256;
    for (int64_t done = 0; done < row.count; done += length) {
        CellRun piece = row;
        piece.column += done;
        piece.count = std::min(length, row.count - done);
        piece.values += done * sizeof(T);
        if (std::memcmp(piece.values, piece.values - row.count * sizeof(T), piece.count * sizeof(T)) != 0 &&
            !addRun<T>(piece))
            return false;
    }
    return true;
}

void LabelPool::add(const Tile& tile) {
    if (!m_isPossible)
        return;
    // Most integers are ruled out by their first few, at no cost in memory.
    LabelTally opening;
    opening.include(m_dtype, tile.block.data.data(), std::min<int64_t>(tile.block.count(), 256));
    if (!opening.canBeLabels()) {
        m_isPossible = false;
        return;
    }
    prepare();
    // A few rows are enough to tell regions from shades.
    constexpr int64_t rowsApart = 16;
    LabelTally tally;
    visitNumeric(m_dtype, [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            m_binning.forEachRun(tile, [&](const CellRun& run) {
                if (run.row % rowsApart == 0)
                    tally.include(m_dtype, run.values, run.count);
                if (!addRow<T>(run))
                    m_isPossible = false;
                return m_isPossible.load();
            });
        }
    });
    const std::scoped_lock lock(m_mutex);
    m_plane.tally.merge(tally);
}

void LabelPool::add(const FillTile& tile) {
    if (m_isPossible)
        m_binning.forEachFilled(
            tile, [this](int64_t bin, const CellRect& cells, double value) { add(bin, cells, value); });
}

void LabelPool::add(int64_t bin, const CellRect& cells, double value) {
    if (!m_isPossible)
        return;
    const int slot = std::abs(value) < 0x1p31 ? slotOf(static_cast<int64_t>(value)) : LabelSet::noSlot;
    if (slot == LabelSet::noSlot) {
        m_isPossible = false;
        return;
    }
    prepare();
    note(bin, bitOf(slot));
    if (slot == 0) // Every sample begins as this.
        return;
    const CellRect all = m_binning.cellsOf(bin);
    if (cells.contains(all.row + std::min(m_sampleRows[all.column / m_plane.columnBin], all.rows - 1),
                       all.column + std::min(m_sampleColumns[all.row / m_plane.rowBin], all.columns - 1)))
        m_samples[bin] = static_cast<uint8_t>(slot);
    if (cells.rows * cells.columns == 1) { // The entries of a sparse array form no regions.
        const std::array<int32_t, 3> lone{0, static_cast<int32_t>(value), 0};
        const std::scoped_lock lock(m_mutex);
        m_plane.tally.include(DType::Int32, reinterpret_cast<const uint8_t*>(lone.data()), lone.size());
    }
}

/// A bin shows its rarest label, so that specks and thin lines stay. A label that is scattered over
/// many bins would then cover the picture, so that shows only where it is the sample.
void LabelPool::chooseLabels(int64_t first, int64_t count) {
    std::array<int64_t, LabelSet::noSlot> holding{};
    std::array<int64_t, LabelSet::noSlot> sharing{};
    for (const uint64_t bits : std::span(m_held).subspan(first, count)) {
        forEachSlot(bits, [&](int slot) {
            ++holding[slot];
            sharing[slot] += bits == bitOf(slot) ? 0 : 1;
        });
    }
    for (int64_t bin = first; bin < first + count; ++bin) {
        int shown = m_samples[bin];
        forEachSlot(m_held[bin], [&](int slot) {
            if (holding[slot] < holding[shown] && areFew(sharing[slot], count))
                shown = slot;
        });
        m_plane.labels[bin] = static_cast<double>(LabelSet::valueIn(shown));
    }
}

void LabelPool::finish() {
    if (!m_isPossible || m_held.empty())
        return m_plane.tally.ruleOut();
    LabelSet all;
    for (const uint64_t bits : m_held)
        all.merge({bits});
    m_plane.tally.include(all);
    m_plane.labels.resize(m_held.size());
    const int64_t area = m_plane.width() * m_plane.height();
    for (int64_t layer = 0; layer < m_plane.channels; ++layer)
        chooseLabels(layer * area, area);
}

} // namespace tg
