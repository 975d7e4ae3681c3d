#pragma once

#include "core/formats/pickle/values/numpy_values.h"

#include <unordered_set>

namespace tg::pickle {

/// Python's and NumPy's numbers, alone or in lists. Those that an attribute would hide from a search
/// are arrays too: long lists, and whatever holds a NaN or an infinity.
class Numbers {
public:
    Numbers(NumpyValues& numpy, Job& job) : m_numpy(numpy), m_job(job) {}

    struct Number {
        DType dtype;
        int64_t integer;
        double real;

        bool fitsDouble() const;
    };

    std::optional<Number> numberOf(const Value& value);
    static DType commonType(DType a, DType b);
    static Block blockOf(std::span<const Number> numbers, DType dtype, const Shape& shape);

    bool isArray(const Value& value);
    /// Whether it could be one: it is a list of numbers, or of equal rows of them.
    bool isRegular(const Value& value) { return value.isSequence() && formOf(value, 0); }
    /// The nameless array for such a value. It is Unreadable if need be.
    Array arrayOf(const Value& value);

private:
    /// A number, or lists of numbers that are all of one shape.
    struct Form {
        DType dtype;
        int64_t count = 1;
        bool isFinite = true;
        bool fitsDouble = true;
        Shape shape;
    };

    std::optional<Form> formOf(const Value& value, int depth);
    std::optional<Form> formOfItems(const Value& list, int depth);
    void gather(const Value& value, bool isRepeat, std::vector<Number>& numbers);
    Array describe(const Value& value);

    NumpyValues& m_numpy;
    Job& m_job;
    // Each value is worked out once, however often it is shared.
    std::unordered_map<const Value*, std::optional<Number>> m_scalars;
    std::unordered_map<const Value*, std::optional<Form>> m_forms;
    std::unordered_map<const Value*, Array> m_arrays;
    std::unordered_set<const Value*> m_gathered;
    int64_t m_repeats = 0;
};

} // namespace tg::pickle
