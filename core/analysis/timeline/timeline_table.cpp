#include "core/analysis/timeline/timeline_table.h"

namespace tg {

double TimelineCell::valueOf(Measure measure) const {
    if (measure == Measure::BadValues)
        return wasRead() ? static_cast<double>(bad()) : NAN;
    if (nan > 0)
        return NAN;
    if (measure == Measure::Norm)
        return norm;
    return measure == Measure::Change ? change : relativeChange;
}

std::string TimelineRow::title() const {
    return parameter.empty() ? name : fmt::format("{} ({})", name, parameter);
}

} // namespace tg
