#pragma once

#include "core/formats/twml/record.h"

#include <event.pb.h>

// TensorFlow's TensorProto, wherever it lies.
namespace tg::twml {

/// Gives `value` the tensor's shape and a copy of its items, or else a fault.
void takeTensor(const proto::Tensor& tensor, Draft& draft, Value& value);

/// Whether a constant is more than a part of its graph's program, as a number, a shape or a name is.
bool mayBeWeights(const proto::Tensor& tensor);

/// Adds a feature if `bytes`, which are string `number` of the feature `name`, hold a tensor of numbers.
void addIfSerialised(Draft& draft, const std::string& name, int64_t number, std::string_view bytes);

} // namespace tg::twml
