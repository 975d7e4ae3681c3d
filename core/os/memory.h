#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace tg::os {

/// Filling fresh memory costs a fault for each page, so this asks for huge ones. It is only advice.
void preferHugePages(std::span<uint8_t> fresh);

/// Null if it fails. Touching a byte beyond the file's end kills the process.
std::shared_ptr<const uint8_t> mapReadOnly(int descriptor, int64_t offset, int64_t size);

} // namespace tg::os
