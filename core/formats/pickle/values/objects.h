#pragma once

#include "core/formats/pickle/values/numbers.h"

namespace tg::pickle {

using ValueSpan = std::span<Value* const>;

/// Named columns, each of whose shapes begins with `rows`.
struct Frame {
    int64_t rows = 0;
    std::vector<Array> columns;
};

/// Makes arrays of Python objects that are all of one sort. None, and pandas' NA and NaT, are missing values,
/// as is a NaN among objects that are no numbers.
class Objects {
public:
    /// The most that one object may be.
    enum class Nesting { Scalars, Lists, Arrays };

    Objects(NumpyValues& numpy, Numbers& numbers, Job& job)
        : m_numpy(numpy), m_numbers(numbers), m_job(job) {}

    /// Numbers, strings, dates or pictures. Along one axis they may also be lists or arrays, which add their
    /// axes if they agree in them, and are Items otherwise. Nothing for any other mixture.
    std::optional<Array> arrayOf(ValueSpan objects, const Shape& shape, Nesting nesting);
    /// The same along one axis, where any other mixture is Unreadable.
    Array columnOf(ValueSpan objects);

    // These give nothing unless each column is of one sort.
    /// Rows that are all dicts, or all sequences of one length.
    std::optional<Frame> frameOfRows(ValueSpan rows, Nesting nesting);
    /// A matrix in row-major order.
    std::optional<Frame> frameOfMatrix(ValueSpan objects, const Shape& shape, Nesting nesting);

    /// The fields of a structured array that holds objects, and so is pickled as a list of tuples.
    std::vector<Array> fieldsOfRecords(ValueSpan records, const Shape& shape, const Value& dtype);

    /// The Unreadable array that says what the objects are.
    static Array refusal(ValueSpan objects, const Shape& shape);

private:
    enum class Sort { Missing, Nan, Number, String, Date, Moment, List, Array, Other };

    Sort sortOf(const Value& value);
    std::optional<Array> numbersOf(ValueSpan objects, const Shape& shape, const Block& present);
    Array stringsOf(ValueSpan objects, const Shape& shape, const Block& present);
    std::optional<Array> timesOf(ValueSpan objects, const Shape& shape, const Block& present);
    std::optional<Array> listsOf(ValueSpan objects, const Block& present);
    std::optional<Array> arraysOf(ValueSpan objects, const Block& present, Nesting nesting);
    void spend(int64_t objects);

    NumpyValues& m_numpy;
    Numbers& m_numbers;
    Job& m_job;
    /// Stands for what a row lacks.
    Value m_none;
    int64_t m_spent = 0;
};

} // namespace tg::pickle
