#pragma once

#include "core/array/array.h"
#include "core/array/slice.h"

#include <QString>

// The words for axes, coordinates and units. What is given back is plain text, and safe to show.
namespace tg::ui {

/// Null if there is no such axis, or the array says nothing of it. Records go by their indices.
const Axis* meaningOf(const Array& array, int axis);

/// "time", or else "axis 0".
QString axisName(const Array& array, int axis);

/// Its attribute `long_name`. Empty if it has none.
QString longNameOf(const Array& array);

/// "depth (m)". Degrees north and east are left to the coordinates.
QString nameWithUnit(const QString& name, const std::string& unit);

/// "Sea surface temperature (K)", for a scale. Empty if the array has neither a long name nor a unit.
QString valueTitle(const Array& array);

/// "850 hPa"
QString followedByUnit(const QString& number, const std::string& unit);

/// "30°S" for "-30" in degrees north. Any other unit leaves it as it is.
QString withHemisphere(const QString& number, const std::string& unit);

/// "30°N", "850", "2020-02-01". A time is no finer than it needs to be.
QString coordinateText(const Block& coordinates, int64_t position, const std::string& unit);

/// "2020-02-01 06:00" for NumPy's "2020-02-01T06".
QString readableDate(QString date);

/// The coordinate at an index, with its unit, or else the index. It reads.
QString readCoordinate(const Array& array, int axis, int64_t index, Job& job);

/// "time = 2020-02-01, lat = 30°N", for the named axes on which `box` has one position. It reads.
QString describePlace(const Array& array, const Box& box, Job& job);

/// The position in `range` of the coordinate that the user has typed: the nearest number or time, or the next
/// such text after `from`. It streams the coordinates, and throws Usage if `typed` fits none.
int64_t findCoordinate(const Axis& axis, const Range& range, int64_t from, const QString& typed, Job& job);

/// Exactly, and times as their counts, with NaN for NaT. None for strings, bools and complex numbers.
std::vector<long double> realsIn(const Block& block);

} // namespace tg::ui
