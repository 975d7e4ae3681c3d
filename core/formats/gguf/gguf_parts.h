#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

#include <set>

namespace tg {

/// If `listing` is of one part of a split model, and that was opened by itself, makes it the whole model.
void addOtherGgufParts(Listing& listing, const Input& input, Job& job);

/// The files of a split model, which llama.cpp finds by name: "model-00001-of-00003.gguf".
struct SplitGgufName {
    std::string stem;
    std::string extension;
    int count = 0;

    /// Parts count from 1.
    std::string keyOf(int number) const;
    auto operator<=>(const SplitGgufName&) const = default;
};

std::set<SplitGgufName> splitGgufsAmong(const std::vector<std::string>& keys);

/// The model in those files of `input.store`. Nothing if they are only named as its parts would be.
std::optional<Listing> listSplitGguf(const Input& input, const SplitGgufName& name, Job& job);

} // namespace tg
