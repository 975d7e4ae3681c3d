#pragma once

#include "core/formats/format.h"
#include "core/formats/pytorch/tensors/storages.h"
#include "core/source/listed_source.h"

namespace tg::pytorch {

/// Whether a file begins as torch.save's did before it wrote zips.
bool isLegacy(std::string_view head);

/// Also lists whatever further saves were written to the same file.
Listing listLegacy(const Input& input, Job& job);

/// The storage that such a file holds alone, as plain pickle saves each one.
StorageReference loneStorage(const ByteSourcePtr& file, Job& job);

} // namespace tg::pytorch
