#pragma once

#include "app/cli/source_arguments.h"
#include "core/analysis/neighbours/vectors.h"

namespace tg::cli {

/// SOURCE [ARRAY], for an array whose samples are vectors.
struct VectorArguments {
    SourceArguments source;
    std::optional<std::string> name;

    void declare(Arguments& arguments);
    /// The array that was named, or else the only one that suits.
    Vectors vectors(Job& job) const;
};

/// Says on standard error that so many samples had no usable values, if any had none.
void printLeftOut(int64_t count, const Vectors& vectors);

} // namespace tg::cli
