#pragma once

#include <cstdint>

namespace tg {

inline constexpr int64_t KiB = 1024;
inline constexpr int64_t MiB = 1024 * KiB;
inline constexpr int64_t GiB = 1024 * MiB;

/// Listed for users in docs/formats.md.
namespace limits {
inline constexpr int rank = 64;
inline constexpr int nesting = 128;
inline constexpr int64_t headerBytes = 256 * MiB;
inline constexpr int64_t chunkBytes = 2 * GiB;
inline constexpr int64_t folderFiles = 100'000;
} // namespace limits

} // namespace tg
