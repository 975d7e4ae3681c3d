#pragma once

#include "core/formats/pytorch/tensors/storages.h"

namespace tg::pytorch {

/// Whether `value` is a tensor, a parameter or a bare storage.
bool isTensor(const Value& value);

/// The nameless array for such a value. It is Unreadable if need be.
Array tensorArray(const Value& value, const Storages& storages);

/// The same for a view that no pickle describes. `offset` and `strides` count items of the storage.
Array viewArray(const StorageReference& storage, Shape shape, Shape strides, int64_t offset,
                const Storages& storages);

/// For a tensor that torch.load gives, whose key is the code that leads to it from what was saved.
PythonRecipe torchRecipe(bool isQuantised);

/// The attributes that Python code gave to a tensor, or else None. A subclass that only wraps other
/// tensors keeps them here.
const Value& tensorState(const Value& value);

/// Whether it is such a subclass, as DTensor is, and so has no values of its own.
bool isWrapper(const Value& value);

} // namespace tg::pytorch
