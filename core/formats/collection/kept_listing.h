#pragma once

#include "core/formats/format.h"
#include "core/formats/kept_sources.h"
#include "core/source/listed_source.h"

namespace tg {

/// Whether it would come about again with the same files, unlike a lost connection or a lack of memory.
bool isLasting(const Error& fault);

/// Readies a listing for its copies to be known as the same arrays. False if a fault in it may pass.
bool prepareToKeep(Listing& listing);

/// What `make` gave last time, if `input.kept` has that and its files are unchanged, or else what it gives
/// now. It must take its files from the input that it is given. A result is kept if `prepare` says so.
template <typename Made>
Made keptOr(const Input& input, const KeptSources::Part& part, Job& job,
            const std::function<Made(const Input&)>& make, bool (*prepare)(Made&)) {
    if (!input.kept)
        return make(input);
    std::optional<Made> unkept;
    const KeptSources::Value kept = input.kept->keep(input.store, part, job, [&](const StorePtr& store) {
        unkept = make({.store = store, .depth = input.depth});
        return prepare(*unkept) ? std::make_shared<const Made>(std::move(*unkept)) : nullptr;
    });
    return kept ? Made(*static_cast<const Made*>(kept.get())) : std::move(*unkept);
}

} // namespace tg
