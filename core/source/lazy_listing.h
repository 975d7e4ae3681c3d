#pragma once

#include "core/source/listed_source.h"

namespace tg {

/// Arrays that are described only when they are wanted, since a description takes over 1 KiB.
struct LazyArrays {
    /// They stay valid for as long as `describe` lives.
    std::vector<std::string_view> names;
    /// Neither reads nor fails. Several threads may call it at once.
    std::function<Array(size_t)> describe;
};

/// As the other `listedSource`, for a listing without arrays of its own. If there are very many, one keeps
/// its pointer only while somebody holds it.
SourcePtr listedSource(Listing listing, LazyArrays arrays);

} // namespace tg
