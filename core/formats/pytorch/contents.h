#pragma once

#include "core/formats/pytorch/pickle/pickle.h"
#include "core/formats/pytorch/tensors/storages.h"
#include "core/source/listed_source.h"

namespace tg::pytorch {

/// The arrays that a pickle holds at any depth, with its other values as attributes.
Listing contentsOf(const Pickle& pickle, const Storages& storages, Job& job);

} // namespace tg::pytorch
