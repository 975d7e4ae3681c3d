#pragma once

#include "core/formats/kept_sources.h"
#include "core/formats/zarr/describe.h"

namespace tg::zarr {

/// Lists the arrays of a store, taking over from its last opening those whose files are unchanged.
class KeptArrays {
public:
    /// `kept` may be null.
    KeptArrays(KeptSources* kept, const StoreContext& context)
        : m_kept(context.isRemote ? nullptr : kept), m_context(context) {}

    /// As `listArray`.
    Listing list(const Node& node, const std::string& name, const Origin& origin, Job& job);

private:
    KeptSources* m_kept;
    const StoreContext& m_context;
    /// Keeping an array takes a look at each of its files, which must not slow the opening much.
    int64_t m_filesLeft = 10'000;
};

} // namespace tg::zarr
