#pragma once

#include "core/source/source.h"

namespace tg {

/// What all the arrays of one stack have in common.
struct StepAxis {
    Axis axis;
    std::vector<std::string> names;
    /// For each step, the fault that may have cost it an array.
    std::vector<std::optional<Error>> faults;
};

/// `parts` has what each step has of that name, or null. Those that cannot be read, or that differ from the
/// most in shape or in the kind of their dtype, become gaps, and `leaveOut` hears of each.
Array stackedArray(const std::string& name, std::vector<ArrayPtr> parts,
                   const std::shared_ptr<const StepAxis>& steps,
                   const std::function<void(size_t step, const Error&)>& leaveOut);

} // namespace tg
