#pragma once

#include "core/base/location.h"
#include "core/formats/registry.h"

namespace tg {

/// The writer that the end of `target` asks for, in any case. Throws Usage if there is none.
const Writer& writerFor(const Location& target);

/// Streams to `target`, a path or an address with a Scheme. What it writes gets its name only once
/// it is whole.
void exportArrays(const ExportRequest& request, const Location& target, Job& job);

} // namespace tg
