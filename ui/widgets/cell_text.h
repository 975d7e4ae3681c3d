#pragma once

#include "core/engine/cells.h"
#include "core/render/plane.h"
#include "ui/support/jobs.h"

namespace tg::ui {

/// "[3, 17, 90] = 0.25431", with the indices of the original array. The cell's channels, if it has
/// several, are listed. The unit follows, and then the cell's place on the axes that have names.
std::string describeCell(const Array& array, const PlaneSpec& spec, int64_t row, int64_t column, Job& job);

/// Whether it is a NaN that stands for a missing value. `cells` were read from `array`.
bool isMasked(const Array& array, const Cells& cells, int64_t position);

/// The index of a position along `axis`, or the name of its column in a table.
QString headingOf(const Array& array, const PlaneSpec& spec, int axis, int64_t position);

/// The column that a position along `axis` stands for, if `axis` runs over a table's columns.
const Table::Column* columnAt(const Array& array, const PlaneSpec& spec, int axis, int64_t position);

/// The cells as tab-separated lines, for the clipboard. Refuses more than a million.
/// With a `tileAxis`, those of each position along it, with a blank line between.
std::string cellsAsText(const Array& array, const PlaneSpec& spec, const CellRect& cells, Job& job,
                        int tileAxis = noAxis);

/// Looks up the exact value under the pointer, which a picture of a large plane does not hold.
class Readout {
public:
    /// More to say about the cell. It runs on a worker.
    using Suffix = std::function<std::string(Job&)>;

    Readout(JobRunner& jobs, std::function<void(const QString&)> show)
        : m_job(jobs), m_show(std::move(show)) {}

    /// An empty `cell` clears it.
    void lookUp(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cell,
                const Suffix& suffix = {});
    /// Drops a value that is on its way, and leaves the text to whoever wrote it.
    void cancel() { m_job.cancel(); }

private:
    LatestJob m_job;
    std::function<void(const QString&)> m_show;
};

} // namespace tg::ui
