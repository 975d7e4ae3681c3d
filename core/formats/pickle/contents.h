#pragma once

#include "core/formats/pickle/pickle.h"
#include "core/formats/pytorch/tensors/storages.h"
#include "core/source/listed_source.h"

namespace tg::pickle {

/// The arrays that a pickle holds at any depth, with its other values as attributes.
Listing contentsOf(const Pickle& pickle, const pytorch::Storages& storages, Job& job);

} // namespace tg::pickle
