#pragma once

#include "core/formats/pytorch/archive.h"

namespace tg::pytorch {

/// What marks an archive of torch.export: since PyTorch 2.8, and before.
inline const std::string exportMarker = "archive_format";
inline const std::string oldExportMarker = "serialized_exported_program.json";

/// The weights, constants and sample inputs of each program. If there are several, each is a group.
Listing listExported(Archive& archive, Job& job);

} // namespace tg::pytorch
