#pragma once

#include "core/array/array.h"

namespace tg {

/// The histogram of a column, with the bar in which each sample is counted. It keeps no array.
struct ColumnBins {
    struct Bar {
        enum class Kind { Values, Others, Missing };

        Kind kind = Kind::Values;
        /// For people, and safe to show: "Shirt", "[0.5, 1)".
        std::string name;
        int64_t count = 0;
        /// These are constants of the filter language. This one is set if the bar has a single value.
        std::string value;
        /// In a range: where it begins, unless it is the first. `isAbove` if that is not itself a part of it.
        std::string from;
        bool isAbove = false;
        /// The name of its class as a constant, if no other class has that.
        std::string className;
    };

    /// Its bars follow one another along an axis, as opposed to standing for a value each.
    bool isRange = false;
    /// At most 64. That of the other values, and then that of the missing ones, come last if there are such.
    std::vector<Bar> bars;
    /// Of a range.
    std::string lowEnd;
    std::string highEnd;
    std::vector<uint8_t> barOf;

    bool hasMissing() const { return !bars.empty() && bars.back().kind == Bar::Kind::Missing; }
    /// For each bar, how many of its samples are marked.
    std::vector<int64_t> countsAmong(const std::vector<bool>& marks) const;
};

/// Reads the column once, which must have one value for each sample. Meanwhile it takes up to 26 bytes for
/// each. If its numbers `areClasses`, they make no range, even without names.
ColumnBins binColumn(const Array& column, Job& job, bool areClasses = false);

} // namespace tg
