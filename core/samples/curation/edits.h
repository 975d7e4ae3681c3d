#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

namespace tg {

/// What a user has decided about one sample.
struct SampleEdit {
    bool isExcluded = false;
    /// Its new labels, as in SampleClass, by the name of the array that each corrects. See `labelsNameOf`.
    std::map<std::string, std::string> labels;
    std::set<std::string> tags;
    bool operator==(const SampleEdit&) const = default;
};

/// By the samples' indices. None is empty.
using SplitEdits = std::map<int64_t, SampleEdit>;

/// Those of one source, by the name of the array that holds the samples.
struct Edits : std::map<std::string, SplitEdits> {
    using Homes = std::map<std::string, std::string>;
    using map::map;

    /// Arrays whose rows are the same samples have their edits under one name.
    std::string homeOf(const std::string& array) const {
        return homes && homes->contains(array) ? homes->at(array) : array;
    }

    std::shared_ptr<const Homes> homes;
};

using EditsPtr = std::shared_ptr<const Edits>;

} // namespace tg
