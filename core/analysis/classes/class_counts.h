#pragma once

#include "core/array/array.h"
#include "core/array/slice.h"

namespace tg {

/// How often each value occurs, as `np.unique(x, return_counts=True)` gives it.
struct ClassCounts {
    struct Class {
        std::string label; ///< As it is stored.
        std::optional<int64_t> code;
        int64_t count = 0;
    };
    static constexpr int64_t mostClasses = 100'000;

    /// Numbers in rising order, and strings by their bytes.
    std::vector<Class> classes;
    int64_t present = 0;
    int64_t missing = 0;
};

/// Whether it has an integer, a bool or a string at each index.
bool isCountable(const Array& array);

/// It shares its pass with the statistics. Throws Unsupported if over `mostClasses` values differ.
ClassCounts countClasses(const ArrayPtr& array, const Box& box, Job& job);

/// Whether integers are plainly labels: a few codes from 0 or 1 on, each of which recurs, and which are
/// either shuffled or sorted, as no signal is.
bool lookLikeLabels(const Block& values);

} // namespace tg
