#pragma once

#include "core/source/source.h"

namespace tg {

/// What Python's `show` has written: the values, a description in JSON, and the length of that as an int64.
/// app/python/tensorglass/_describe.py and _encode.py have the description's members.
SourcePtr openShownObject(const Bytes& memory, Job& job);

} // namespace tg
