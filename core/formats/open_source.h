#pragma once

#include "core/base/location.h"
#include "core/io/stores/store.h"
#include "core/os/file.h"
#include "core/source/source.h"

namespace tg {

class KeptSources;

/// Whether a large folder may open before all its files are listed. See Input::mayListLazily.
enum class Listed { Whole, Lazily };

/// Opens what a user named: a file, a folder, an address with a Scheme, or a Qt resource such as
/// ":/sample/waves.hpt". "-" is standard input. Errors begin with the location. A folder's files
/// that `kept` has, and that are unchanged, are not opened again.
SourcePtr openSource(const Location& location, Job& job, Listed listed = Listed::Whole,
                     KeptSources* kept = nullptr);

/// The folder that the user named, on this machine or another. Null if it is none, or cannot be listed.
StorePtr folderAt(const Location& location, Job& job);

using Opener = std::function<SourcePtr(Job&)>;

/// For the sealed memory that Python's `show` has filled. It keeps the memory, and needs the descriptor no
/// more.
Opener openerOfSharedMemory(const os::Descriptor& memory);

} // namespace tg
