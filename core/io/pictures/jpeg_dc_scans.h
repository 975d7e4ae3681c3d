#pragma once

#include "core/array/bytes.h"

#include <optional>

namespace tg::pictures {

/// Encoders write about ten. Each takes a pass over the whole picture, however short it is.
inline constexpr int mostJpegScans = 100;

/// A progressive JPEG with only the scans that hold the means of its blocks, which are the picture at an
/// eighth of its size. Nothing for any other JPEG, or for one whose segments are not all in order.
std::optional<Bytes> jpegWithOnlyDcScans(std::string_view file);

} // namespace tg::pictures
