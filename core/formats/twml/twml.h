#pragma once

#include "core/formats/format.h"

namespace tg {

/// twml's Thrift records and tf.train.Example: bare, back to back, in blocks or in TFRecord.
extern const Format twmlFormat;

} // namespace tg
