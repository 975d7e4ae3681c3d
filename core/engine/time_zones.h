#pragma once

#include "core/array/dtype.h"

#include <string>

class QTimeZone;

namespace tg {

/// Invalid if there is no such zone.
QTimeZone timeZoneNamed(const std::string& zone);

/// An instant as the clocks of `zone` show it, with their offset: "2024-07-01T14:00:00+02:00". `zone` is a
/// name such as "Europe/Paris", or an offset such as "+01:00". If it is unknown, the time is given in UTC.
std::string formatTimeIn(const std::string& zone, Ticks instant, DType dtype);

} // namespace tg
