#pragma once

#include "core/formats/writer.h"

namespace tg {

std::span<const Writer* const> writers();

/// The writer that the end of `path` asks for, in any case. Throws Usage if there is none.
const Writer& writerFor(const std::string& path);

/// Streams into a temporary file, and gives that the name only once it is whole.
void exportArrays(const ExportRequest& request, const std::string& path, Job& job);

} // namespace tg
