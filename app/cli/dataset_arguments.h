#pragma once

#include "app/cli/source_arguments.h"
#include "core/samples/pairing.h"

namespace tg::cli {

/// SOURCE [--images ARRAY] [--labels ARRAY]
struct DatasetArguments {
    SourceArguments source;
    std::optional<std::string> images;
    std::optional<std::string> labels;

    void declare(Arguments& arguments);
    /// The pair that was named, or else those that the source's names give. Never none.
    std::vector<SamplePair> pairs(const SourcePtr& opened, Job& job) const;
};

} // namespace tg::cli
