#pragma once

#include "core/formats/vineyard/tensor.h"

namespace tg::vineyard {

/// Cuts a tensor of Arrow's strings into chunks of consecutive ones. A missing string reads as empty.
Chunked stringRuns(const Tensor& tensor, const std::vector<ByteSourcePtr>& sources, uint64_t cacheOwner);

} // namespace tg::vineyard
