#pragma once

#include "core/formats/format.h"

namespace tg {

/// NIfTI-1 and NIfTI-2, as one file or as a pair of .hdr and .img.
extern const Format niftiFormat;

/// Whether `key` is the .img of such a pair, and so is read through its .hdr.
bool isNiftiImageFile(const Store& store, const std::string& key, Job& job);

} // namespace tg
