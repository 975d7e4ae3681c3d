#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

/// If `listing` is of one part of a split model, and that was opened by itself, makes it the whole model.
void addOtherGgufParts(Listing& listing, const Input& input, Job& job);

struct SplitGguf {
    /// What the keys of its parts have before their numbers.
    std::string stem;
    Listing listing;
};

/// The split models among the files of one folder of `input.store`. Their parts leave `keys`.
std::vector<SplitGguf> listSplitGgufs(const Input& input, std::vector<std::string>& keys, Job& job);

} // namespace tg
