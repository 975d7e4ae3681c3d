#pragma once

#include "core/array/array.h"

namespace tg {

/// Why `part` cannot follow `first` end to end, as "float32 against int64". Empty if it can. Only one of
/// the two need have missing values, exact text or the names of classes.
std::string obstacleToConcatenating(const Array& first, const Array& part);

/// The parts, of which there is at least one, end to end along axis 0. They may be regular arrays, lists or
/// pictures, but no tables. Throws Damaged if there is an obstacle. If one is unreadable, so is the result.
/// Where parts give one class different codes, the classes are numbered anew. The result has no origin.
Array concatenated(std::string name, const std::vector<ArrayPtr>& parts);

} // namespace tg
