#include "core/engine/missing_values.h"
#include "core/io/bytes/byte_source.h"
#include "core/render/gaps.h"
#include "core/render/pooling/binning.h"
#include "core/render/pooling/outliers.h"

#include <algorithm>
#include <mutex>

namespace tg {
namespace {

CellRect cellsAround(const std::vector<Tie>& ties, const Binning& binning) {
    CellRect all = binning.cellsOf(ties.front().bin);
    for (const Tie& tie : ties) {
        const CellRect cells = binning.cellsOf(tie.bin);
        const int64_t row = std::min(all.row, cells.row);
        const int64_t column = std::min(all.column, cells.column);
        all = {row, column, std::max(all.row + all.rows, cells.row + cells.rows) - row,
               std::max(all.column + all.columns, cells.column + cells.columns) - column};
    }
    return all;
}

/// A few bins cost less than all that lies between them, unless each read has a high price of its own.
bool areQuickerApart(const Array& array, const std::vector<Tie>& ties, const Plane& plane) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    const ReadHints hints = strided ? strided->source->hints() : ReadHints();
    return ties.size() <= 256 && deservesPreview(plane.cells.rows * plane.cells.columns) && !array.sparse() &&
           !hints.sequential && !hints.revocable;
}

/// `ties` are in the order of their bins.
void settleInOneRead(const Array& array, const PlaneSpec& spec, int stackAxis, const std::vector<Tie>& ties,
                     Plane& plane, Job& job) {
    const Binning whole(spec, stackAxis, plane, {0, 0, plane.cells.rows, plane.cells.columns});
    const Binning binning(spec, stackAxis, plane, cellsAround(ties, whole));
    std::vector firsts(ties.size(), std::pair(INT64_MAX, INT64_MAX));
    std::mutex mutex;
    const auto firstFrom = [&](int64_t bin) { return std::ranges::lower_bound(ties, bin, {}, &Tie::bin); };
    const auto offer = [&](auto tie, int64_t row, int64_t column, double value) {
        if (value != tie->low && value != tie->high)
            return false;
        const std::scoped_lock lock(mutex);
        if (auto& first = firsts[tie - ties.begin()]; std::pair(row, column) < first) {
            first = {row, column};
            plane.values[tie->bin] = value;
        }
        return true;
    };
    const auto takeCells = [&](int64_t bin, const CellRect& cells, double value) {
        if (const auto tie = firstFrom(bin); tie != ties.end() && tie->bin == bin && !cells.isEmpty())
            offer(tie, cells.row, cells.column, value);
    };
    const auto takeTile = [&](const Tile& tile) {
        std::vector<double> values;
        binning.forEachRun(tile, [&](const CellRun& run) {
            const int64_t lastBin = binning.binAt(run.layer, run.row, run.column + run.count - 1);
            for (auto tie = firstFrom(binning.binAt(run.layer, run.row, run.column));
                 tie != ties.end() && tie->bin <= lastBin; ++tie) {
                const CellRect cells = binning.cellsOf(tie->bin);
                int64_t column = std::max(cells.column, run.column);
                values.resize(std::min(cells.column + cells.columns, run.column + run.count) - column);
                const DType dtype = tile.block.dtype;
                toDoubles(dtype, run.values + (column - run.column) * dtypeSize(dtype), values, spec.part);
                for (const double value : values) {
                    if (offer(tie, run.row, column++, value))
                        break;
                }
            }
            return true;
        });
    };
    if (array.validity)
        forEachTileWithValidity(array, binning.box(), job, [&](const Tile& tile) {
            takeTile({tile.number, tile.origin, doublesWithGaps(tile.block, spec.part)});
        });
    else if (array.sparse())
        binning.forEachEntry(array, job, takeCells);
    else
        forEachStoredTile(
            array, binning.box(), TileOrder::Any, job, takeTile,
            [&](const FillTile& tile) { binning.forEachFilled(tile, takeCells); }, Checksums::OnlyIfQuick);
}

} // namespace

void settleTies(const Array& array, const PlaneSpec& spec, int stackAxis, std::vector<Tie> ties, Plane& plane,
                Job& job) {
    std::ranges::sort(ties, {}, &Tie::bin);
    if (areQuickerApart(array, ties, plane)) {
        for (const Tie& tie : ties)
            settleInOneRead(array, spec, stackAxis, {tie}, plane, job);
    } else if (!ties.empty()) {
        settleInOneRead(array, spec, stackAxis, ties, plane, job);
    }
}

} // namespace tg
