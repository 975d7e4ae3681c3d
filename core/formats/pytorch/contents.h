#pragma once

#include "core/formats/listed_source.h"
#include "core/formats/pytorch/pickle.h"
#include "core/formats/pytorch/storages.h"

namespace tg::pytorch {

/// The arrays that a pickle holds at any depth, with its other values as attributes.
Listing contentsOf(const Pickle& pickle, const Storages& storages, Job& job);

} // namespace tg::pytorch
