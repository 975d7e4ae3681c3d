#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg::hdf5 {

/// The bytes of a local file that a SWMR writer has open. Unlike `file`, they can be read while they change,
/// which the writer does in an order that is safe for readers. Null for any other file.
ByteSourcePtr whileWrittenWithSwmr(const ByteSourcePtr& file, Job& job);

} // namespace tg::hdf5
