#pragma once

#include "core/base/location.h"
#include "core/source/source.h"

namespace tg {

/// Opens what a user named: a file, a folder, an address with a Scheme, or a Qt resource such as
/// ":/sample/waves.hpt". Errors begin with the location.
SourcePtr openSource(const Location& location, Job& job);

} // namespace tg
