#pragma once

#include "core/formats/listed_source.h"
#include "core/formats/pytorch/storages.h"

namespace tg::pytorch {

/// The arrays that `root` holds at any depth, with its other values as attributes.
Listing contentsOf(const Value& root, const Storages& storages, Job& job);

} // namespace tg::pytorch
