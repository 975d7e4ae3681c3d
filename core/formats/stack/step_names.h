#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tg::stack {

/// What the name of a file, or of a folder with its "/", says about it as a step.
struct StepName {
    enum class Kind {
        Tensors, ///< A file that is named as tensor data.
        Folder,
        Other, ///< A picture, a table or a file of unknown type: a step only for want of the others.
        Temporary,
        NoStep, ///< A note, a log, a shard, or hidden.
    };
    struct Number {
        std::string word; ///< That before it, in lower case.
        std::optional<int64_t> integer;
    };

    static StepName parse(const std::string& name);

    std::string name;
    Kind kind = Kind::NoStep;
    /// The name with a mark for each number. The names of one family have the same.
    std::string pattern;
    /// The name without numbers and extension, as "model" for "model_100.pt".
    std::string stem;
    /// "/" for a folder.
    std::string extension;
    std::vector<Number> numbers;
    /// It is named as a copy of some step is: "last", "best" and the like.
    bool isAlias = false;
};

/// The number that tells each from the others, or nothing if there is no such number in every name.
std::optional<std::vector<int64_t>> stepNumbers(const std::vector<StepName>& names);

} // namespace tg::stack
