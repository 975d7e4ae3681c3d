#pragma once

#include "ui/state/slice_state.h"
#include "ui/support/jobs.h"

namespace tg::ui {

/// Puts cells on the clipboard, as text that a spreadsheet takes.
class CellCopier : public QObject {
    Q_OBJECT

public:
    explicit CellCopier(JobRunner& jobs) : m_copying(jobs) {}

    /// With no selection, the whole plane, or every tile of a montage.
    void copy(const ArrayPtr& array, const SliceState& state, const std::optional<CellRect>& selection);

Q_SIGNALS:
    void copied(const QString& report);
    void failed(const QString& sentence);

private:
    LatestJob m_copying;
};

} // namespace tg::ui
