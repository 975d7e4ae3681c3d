#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

namespace tg {

/// What a user has decided about one sample.
struct SampleEdit {
    struct Relabel {
        /// The name of the labels that it corrects, as it says nothing of others. Empty if there were none.
        std::string array;
        /// As in SampleClass.
        std::string label;
        bool operator==(const Relabel&) const = default;
    };

    bool isExcluded = false;
    std::optional<Relabel> relabel;
    std::set<std::string> tags;
    bool operator==(const SampleEdit&) const = default;
};

/// By the samples' indices. None is empty.
using SplitEdits = std::map<int64_t, SampleEdit>;
/// Those of one source, by the name of the array that holds the samples.
using Edits = std::map<std::string, SplitEdits>;
using EditsPtr = std::shared_ptr<const Edits>;

} // namespace tg
