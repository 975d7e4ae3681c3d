#pragma once

#include "core/formats/format.h"

// For one who chooses among many files by their formats.
namespace tg {

/// The first that recognises the input, or null.
const Format* formatOf(const Input& input, Job& job);

/// As `openStoredFile`, but null if `isWanted` declines the format that would open the file.
SourcePtr openStoredFileIf(const std::function<bool(const Format&, const Input&)>& isWanted,
                           const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                           Job& job);

} // namespace tg
