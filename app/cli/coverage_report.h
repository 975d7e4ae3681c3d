#pragma once

#include "app/cli/command.h"
#include "core/analysis/scan/coverage.h"
#include "core/text/json_text.h"

namespace tg::cli {

/// A list of {"name", "error"}.
std::string asJson(const std::vector<Unread>& unread);
/// "unread" and "passed_over", each only if there is any.
JsonMembers membersOf(const Coverage& coverage);

/// The line of a plain answer that counts the files without tensors, if there are any.
void printPassedOver(const Coverage& coverage);
/// Faults that cost no data go to standard error.
void printWarnings(const Source& source, Job& job);
/// So does what the array's file says of its values, but could not be applied to them.
void printNotes(const Array& array);

enum class Verdict {
    Figures,  ///< It speaks only of what it lists.
    Found,    ///< What it found stands, whatever else there may be.
    AllClear, ///< It holds only if everything was read.
};

/// Ends a command whose answer has been printed, and says on standard error what went unread. Throws if
/// that denies an all-clear, or if an array failed that is of a kind which we read.
ExitStatus conclude(const Coverage& coverage, Verdict verdict);

} // namespace tg::cli
