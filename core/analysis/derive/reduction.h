#pragma once

#include "core/array/array.h"

namespace tg {

class Runtime;

enum class Reduction { Mean, Sum, Min, Max, Std, Norm, AbsMax };

/// From its name, which is NumPy's where that has one. Throws Usage.
Reduction parseReduction(std::string_view name);
std::string_view reductionName(Reduction reduction);

/// NumPy's dtype for the result. A float that NumPy lacks gives float32.
DType reducedType(Reduction reduction, DType dtype);

/// The slice, reduced over `axes` of its own shape, as an array whose chunks are computed when they
/// are read. Negative axes count from the end, and none means all. NaN and empty input give what
/// they give in NumPy, and missing values are left out; an integer sum is exact, and throws where NumPy's
/// would wrap. `isStepped` marks the axes of the result that will be read one position at a time.
ArrayPtr reduced(const ArrayPtr& array, const Slice& slice, Reduction reduction,
                 const std::vector<int64_t>& axes, const Runtime& runtime,
                 const std::vector<bool>& isStepped = {});

} // namespace tg
