#pragma once

#include "core/array/dtype.h"

namespace tg {

struct ClockUnit {
    std::string_view name;
    int64_t nanoseconds;
};

/// NumPy's units of time that are a whole and fixed number of nanoseconds, the longest first.
inline constexpr auto clockUnits = std::to_array<ClockUnit>({{"W", 604'800'000'000'000},
                                                             {"D", 86'400'000'000'000},
                                                             {"h", 3'600'000'000'000},
                                                             {"m", 60'000'000'000},
                                                             {"s", 1'000'000'000},
                                                             {"ms", 1'000'000},
                                                             {"us", 1'000},
                                                             {"ns", 1}});

/// Zero unless it is a time with one of those units.
int64_t nanosecondsPerTick(DType dtype);

} // namespace tg
