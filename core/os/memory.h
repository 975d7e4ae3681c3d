#pragma once

#include <cstdint>
#include <memory>

namespace tg::os {

/// Uninitialised. Filling fresh memory costs a fault for each page, so a large block asks for huge ones.
std::shared_ptr<uint8_t[]> allocateToFill(size_t size);

/// Null if it fails. Touching a byte beyond the file's end kills the process.
std::shared_ptr<const uint8_t> mapReadOnly(int descriptor, int64_t offset, int64_t size);

} // namespace tg::os
