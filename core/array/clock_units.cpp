#include "core/array/clock_units.h"

#include "core/array/time_text.h"

namespace tg {

int64_t nanosecondsPerTick(DType dtype) {
    if (dtypeKind(dtype) != DTypeKind::Time)
        return 0;
    const auto* unit = std::ranges::find(clockUnits, timeUnitOf(dtype), &ClockUnit::name);
    return unit != clockUnits.end() ? unit->nanoseconds : 0;
}

} // namespace tg
