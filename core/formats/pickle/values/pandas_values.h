#pragma once

#include "core/formats/pickle/values/objects.h"

namespace tg::pickle {

/// Each also for a subclass.
bool isDataFrame(const Value& value);
bool isSeries(const Value& value);
/// An Index or an extension array by itself, such as a Categorical.
bool isPandasArray(const Value& value);

/// Puts pandas' values together from the blocks that it pickles. A column that cannot be read is Unreadable.
/// These throw if it is not certain which values belong to which name.
class PandasValues {
public:
    PandasValues(NumpyValues& numpy, Objects& objects) : m_numpy(numpy), m_objects(objects) {}

    /// The levels of the index come first, unless it only numbers the rows.
    Frame frameOf(const Value& dataFrame);
    /// The values, and then any such levels. An Index has its levels alone.
    std::vector<Array> arraysOf(const Value& seriesOrArray);

private:
    /// Which of a block's columns is meant.
    struct Row {
        int64_t position = 0;
        int64_t count = 1;
    };

    Array valuesOf(const Value& values, Row row, int depth);
    Array rowOf(const Value& ndarray, Row row);
    Array backedValuesOf(const Value& values, std::string_view kind, Row row, int depth);
    Array decoded(Array codes, const Array& levels, bool keepsCodes);
    Array indexValuesOf(const Value& index, int depth);
    std::vector<Array> levelsOf(const Value& index);
    std::vector<std::string> labelsOf(const Value& index);

    NumpyValues& m_numpy;
    Objects& m_objects;
};

} // namespace tg::pickle
