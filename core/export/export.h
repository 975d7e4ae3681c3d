#pragma once

#include "core/formats/writer.h"

namespace tg {

std::span<const Writer* const> writers();

/// The writer that the end of `path` asks for, in any case. Throws Usage if there is none.
const Writer& writerFor(const std::string& path);

/// Streams to `target`, a path or an address with a Scheme. What it writes gets its name only once
/// it is whole.
void exportArrays(const ExportRequest& request, const std::string& target, Job& job);

} // namespace tg
