#pragma once

#include <cstdint>

namespace tg {

inline constexpr int64_t KiB = 1024;
inline constexpr int64_t MiB = 1024 * KiB;
inline constexpr int64_t GiB = 1024 * MiB;

/// Listed for users in docs/limits.md.
namespace limits {
inline constexpr int rank = 64;
inline constexpr int nesting = 128;
inline constexpr int64_t headerBytes = 256 * MiB;
inline constexpr int64_t chunkBytes = 2 * GiB;
/// In a folder, or in all nested archives together.
inline constexpr int64_t folderFiles = 5'000'000;
/// The arrays of one .npy file, and the shards or files of one model.
inline constexpr int64_t parts = 100'000;
/// Of one picture, decoded.
inline constexpr int64_t pictureBytes = 2 * GiB;
inline constexpr int64_t tableColumns = 100'000;
inline constexpr int64_t cellBytes = 256 * MiB;
} // namespace limits

} // namespace tg
