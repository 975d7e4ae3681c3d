#pragma once

#include "core/source/source.h"

namespace tg {

/// What `make` gives, unless the source that was last made under `key` is still in use. That is how a source
/// that is put together from unchanged ones stays the same pointer after a reload. The key may hold the
/// address of any source that the result keeps alive.
SourcePtr sharedSource(const std::string& key, const std::function<SourcePtr()>& make);

} // namespace tg
