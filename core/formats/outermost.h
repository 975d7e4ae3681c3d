#pragma once

#include "core/formats/format.h"

namespace tg {

/// As `openStoredFile` for the file that the user named. The format that takes it, or the archive that it
/// is, gets `mayListLazily`. With that set, `webDatasetFormat` is asked about a tar before any other format,
/// since they would have all of it listed.
SourcePtr openOutermostFile(const StoredFile& file, const StorePtr& store, const std::string& key,
                            bool mayListLazily, Job& job);

/// What `openStoredFile` shows to the formats: the file decompressed, or else the zip or tar that it is.
/// For a format that reads a run of archives itself. It must then report each one's `TarStore::problems`.
Input enterStoredFile(const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                      Job& job);

} // namespace tg
