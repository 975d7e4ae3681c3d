#pragma once

#include "core/source/source.h"

namespace tg {

/// For --dtype. Throws Usage, with the names that there are.
DType parseItemType(std::string_view name);

/// The dtypes as which the array's untyped bytes can be read, also if it is unreadable for want of one. None
/// if it has a type.
std::vector<DType> itemTypesFor(const Array& array);

/// `array` itself, unless the interpretation changes it or its coordinates.
ArrayPtr interpreted(const ArrayPtr& array, const Interpretation& interpretation);

/// The source with each of its arrays interpreted. Throws Usage if a dtype is given that fits none of them.
/// Whether it is a stack is settled when it is opened: see `openStack`.
SourcePtr interpretedSource(const SourcePtr& source, const Interpretation& interpretation, Job& job);

/// The flags that ask for it, such as "--raw".
std::vector<std::string> flagsOf(const Interpretation& interpretation);

} // namespace tg
