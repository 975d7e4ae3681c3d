#pragma once

#include "core/io/stores/store.h"
#include "core/source/source.h"

namespace tg {

/// A file that is not listed, as it seems to repeat another.
struct SpareCopy {
    std::string key;
    std::string listedKey;
};

/// `listed`, with a problem for each copy that does differ. Comparing reads whole files, so it waits
/// until the problems are asked for.
SourcePtr withSpareCopies(SourcePtr listed, StorePtr store, std::vector<SpareCopy> copies);

} // namespace tg
