#pragma once

#include "core/formats/pickle/values/numpy_values.h"

namespace tg::pickle {

/// A pickled pyarrow array of numbers, bools, strings or timestamps, as pandas keeps its strings in. Its
/// buffers stay where they lie. Throws for any other.
Array arrowArrayOf(const Value& value, NumpyValues& numpy);

/// The name of a pickled tzinfo's zone, or its offset. Empty if it states neither.
std::string zoneOf(const Value& tzinfo);

} // namespace tg::pickle
