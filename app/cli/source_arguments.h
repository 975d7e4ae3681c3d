#pragma once

#include "app/cli/command.h"

namespace tg::cli {

/// SOURCE, and the options that say how to open it.
struct SourceArguments {
    Location location;
    std::vector<std::string> nameFiles;

    void declare(Arguments& arguments);
    SourcePtr open(Job& job) const;
};

/// [ARRAY] [--reshape SHAPE] [--slice=EXPR] [--sparse PART]
struct SliceArguments {
    std::optional<std::string> name;
    std::optional<std::string> shape;
    std::optional<std::string> expression;
    std::optional<std::string> sparsePart;

    void declare(Arguments& arguments);
    /// The array that was named, or else the source's only one.
    ArrayPtr array(const Source& source, Job& job) const;
    Slice sliceOf(const Array& array) const;
};

} // namespace tg::cli
