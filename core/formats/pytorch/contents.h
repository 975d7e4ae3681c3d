#pragma once

#include "core/formats/format.h"
#include "core/formats/pytorch/pickle/pickle.h"
#include "core/formats/pytorch/tensors/storages.h"
#include "core/source/listed_source.h"

namespace tg::pytorch {

/// The arrays that a pickle holds at any depth, with its other values as attributes.
Listing contentsOf(const Pickle& pickle, const Storages& storages, Job& job);

/// Whether a file begins as torch.save's did before it wrote zips.
bool isLegacy(std::string_view head);

/// Also lists whatever further saves were written to the same file.
Listing listLegacy(const Input& input, Job& job);

} // namespace tg::pytorch
