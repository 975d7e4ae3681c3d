#pragma once

#include "core/analysis/statistics/statistics.h"

#include <limits>

namespace tg {

/// A number that a user typed, to compare values with.
struct Threshold {
    /// The nearest double, so that the text of a double stands for that double. Plain digits stay exact.
    WideFloat forFloats = 0;
    WideFloat forIntegers = 0;

    /// Throws Usage.
    static Threshold parse(std::string_view text);
};

/// Which values are sought. Complex values count by their magnitude, and NaT as a NaN.
struct Condition {
    WideFloat low = 0; ///< Both ends are included.
    WideFloat high = 0;
    bool ignoresSign = false;
    /// The values that are not in the range, as no NaN is.
    bool isInverted = false;

    static Condition nan();
    static Condition inf();
    static Condition notFinite();
    static Condition equalTo(WideFloat value) { return {value, value}; }

    bool holds(WideFloat value) const;
    /// How many of these values match, if the summary is enough to tell.
    std::optional<int64_t> countFrom(const Statistics& statistics) const;
};

/// The lowest and highest finite value of several arrays. Without any, `min` is above `max`.
struct Extremes {
    WideFloat min = std::numeric_limits<WideFloat>::infinity();
    WideFloat max = -min;

    void widen(const Statistics& statistics);
};

/// A question as a user asks it.
struct Query {
    enum class Kind { NotFinite, NaN, Inf, Minimum, Maximum, Above, Below };

    Kind kind = Kind::NotFinite;
    Threshold threshold;

    bool seeksExtreme() const { return kind == Kind::Minimum || kind == Kind::Maximum; }
    /// `scope` is of all that is searched. It matters only if `seeksExtreme`.
    Condition conditionFor(DType dtype, const Extremes& scope) const;
};

/// Vectorised. Counts the numbers that match, and adds the positions of the first to `positions`
/// until it has `limit`.
int64_t matchesIn(const Block& block, const Condition& condition, int64_t limit,
                  std::vector<int64_t>& positions);

} // namespace tg
