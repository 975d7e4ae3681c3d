#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

extern const Format pytorchFormat;

namespace pytorch {

/// Opens a file that begins with one of PyTorch's zips and goes on after it, as when several saves
/// were written to it in turn. Null for any other.
SourcePtr openIfJoined(const Input& input, Job& job);

/// If `key` marks a folder that was unpacked from one of PyTorch's zips, that folder with its "/".
std::optional<std::string> unpackedFolderOf(const Store& store, const std::string& key, Job& job);

/// Lists the archive in `folder`. `keys` are the files there, and keeps those that are no part of it.
Listing listArchive(const Input& input, const std::string& folder, std::vector<std::string>& keys, Job& job);

} // namespace pytorch
} // namespace tg
