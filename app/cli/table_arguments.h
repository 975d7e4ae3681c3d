#pragma once

#include "app/cli/command.h"
#include "core/analysis/scan/coverage.h"
#include "core/samples/table/sample_table.h"

namespace tg::cli {

/// [--split S] [--with SOURCE]… [--on KEY]
struct TableArguments {
    std::optional<std::string> split;
    std::vector<std::string> others;
    std::optional<std::string> key;
    /// Whether to apply the edits that the window has saved. Its flag is the command's to declare.
    bool appliesEdits = false;

    struct Joined {
        SampleTable table;
        /// What the sources lack, and so may have taken samples away.
        Coverage coverage;
    };

    void declare(Arguments& arguments);
    /// It says on standard error how each other source was joined, and what of it did not fit.
    Joined load(const SourcePtr& source, const Location& location, Job& job) const;
};

/// The column of that name, or else the dataset's labels. Throws Usage.
ArrayPtr labelsIn(const SampleTable& table, const std::optional<std::string>& name);

} // namespace tg::cli
