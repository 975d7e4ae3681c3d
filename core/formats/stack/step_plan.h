#pragma once

#include "core/io/stores/store.h"
#include "core/source/listed_source.h"

namespace tg::stack {

/// Which files or folders of a store are the steps of its stack.
struct StepPlan {
    struct Step {
        int64_t number = 0;
        /// One for each family, and empty where that lacks the step. A folder's ends in "/".
        std::vector<std::string> keys;
    };

    std::vector<Step> steps;
    /// What the names of each family's arrays begin with, if there are several families.
    std::vector<std::string> groups;
    /// They are numbered files or folders of tensors.
    bool isRun = false;
};

/// It goes by names alone. Throws Usage if there are no steps, or several runs.
StepPlan planSteps(const Store& store, Job& job);

/// The problems and the kinds of files for all that lies in no step.
Listing listLeftOut(const Store& store, const StepPlan& plan, Job& job);

} // namespace tg::stack
