#pragma once

#include "core/render/plane.h"
#include "ui/support/jobs.h"
#include "ui/widgets/labels.h"

namespace tg::ui {

/// Numbers to be read.
struct NumericPart {
    ArrayPtr array;
    PlaneSpec spec;
    bool operator==(const NumericPart&) const = default;
};

/// The cells as numbers: in a table of records, those of the one field that they lie in. Nothing
/// if they are text.
std::optional<NumericPart> numbersIn(const ArrayPtr& array, PlaneSpec spec, const CellRect& cells);

/// The statistics of the selected cells, in a line. It is blank while there are none.
class SelectionSummary : public ElidedLabel {
public:
    explicit SelectionSummary(JobRunner& jobs);

    void summarise(const ArrayPtr& array, const PlaneSpec& spec, const std::optional<CellRect>& cells);

private:
    std::optional<NumericPart> m_part;
    LatestJob m_computing;
};

} // namespace tg::ui
