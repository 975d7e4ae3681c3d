#pragma once

#include "core/array/array.h"

namespace tg {

/// Holds every int64 and uint64 exactly, and the square of every double.
using WideFloat = long double;

/// A summary of numbers that can be merged with another. Complex values count by their magnitude.
struct Statistics {
    int64_t count = 0;
    /// They are in no other figure, not even `count`. For Items, these are whole items.
    int64_t missing = 0;
    int64_t nan = 0;
    int64_t inf = 0;
    int64_t zeros = 0;

    /// The rest covers these values alone, and means nothing if there are none.
    int64_t finite = 0;
    WideFloat min = 0;
    WideFloat max = 0;
    /// The mean is kept as a value of the data plus a distance, so that a large offset costs no digits.
    WideFloat origin = 0;
    WideFloat meanFromOrigin = 0;
    WideFloat squaredDeviations = 0;

    double mean() const;
    /// Divides by n.
    double standardDeviation() const;
    void merge(const Statistics& other);
};

Statistics statisticsOf(const Block& block);
/// One streaming pass. Strings are only counted.
Statistics computeStatistics(const Array& array, const Box& box, Job& job);

/// A minimum or maximum, exactly as a value of `dtype` prints.
std::string formatExtreme(WideFloat value, DType dtype);

/// Of the whole array. Jobs that ask about the same one, at once or soon after each other, share one pass.
Statistics sharedStatistics(const ArrayPtr& array, Job& job);

} // namespace tg
