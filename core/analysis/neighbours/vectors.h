#pragma once

#include "core/array/array.h"

namespace tg {

/// An array's samples as vectors of real numbers: the values under each index of its first axis. An encoded
/// picture gives its red, green and blue from 0 to 255, upright and stretched to 16 x 16 pixels.
class Vectors {
public:
    /// Consecutive vectors. A missing value is NaN, as is all of a picture that does not decode.
    struct Run {
        int64_t number = 0; ///< From 0, without gaps, so that a Turnstile can restore the order.
        int64_t first = 0;
        int64_t count = 0;
        int64_t width = 0;
        std::vector<double> values;

        std::span<const double> at(int64_t i) const { return std::span(values).subspan(i * width, width); }
    };

    /// Throws unless the array's samples are such.
    explicit Vectors(ArrayPtr array);
    static bool suits(const Array& array);

    const Array& array() const { return *m_array; }
    int64_t count() const { return m_array->shape[0]; }
    int64_t width() const { return m_width; }

    Run read(int64_t first, int64_t count, Job& job) const;
    /// On several threads at once. The runs are the same under any budget, and so are sums over them.
    void forEachRun(Job& job, const std::function<void(const Run&)>& visit) const;

    /// For several passes: pictures are decoded once, and kept. Other arrays are left as they are.
    Vectors remembered(Job& job) const;

private:
    ArrayPtr m_array;
    int64_t m_width = 0;
};

bool allFinite(std::span<const double> values);

} // namespace tg
