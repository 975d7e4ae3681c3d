#pragma once

#include "core/formats/pickle/pickle.h"
#include "core/formats/pytorch/tensors/storages.h"
#include "core/source/listed_source.h"

namespace tg::pickle {

/// What a pickle lies in. Outside a checkpoint, more of Python's values count as data: lists of strings and
/// records, arrays of objects, and sparse matrices. Only a plain file may be one table.
enum class Host { Checkpoint, PlainFile, Npy };

/// The arrays that a pickle holds at any depth, with its other values as attributes.
Listing contentsOf(const Pickle& pickle, const pytorch::Storages& storages, Job& job,
                   Host host = Host::Checkpoint);

} // namespace tg::pickle
