#pragma once

#include "core/formats/pickle/values/numbers.h"

namespace tg::pickle {

/// Bytes that are long enough to be a file with numbers in it.
bool isBlob(const Value& value);

/// Values that hold no array and read well on one line, such as 3, (0.9, 0.999) or device('cpu').
class Settings {
public:
    /// A list of more than `longestList` items is none.
    Settings(NumpyValues& numpy, Numbers& numbers, size_t longestList, Job& job)
        : m_numpy(numpy), m_numbers(numbers), m_longestList(longestList), m_job(job) {}

    bool isSetting(const Value& value, int depth = 0);
    /// Typed if it is None, a bool, a number or an empty dict, and otherwise its text.
    AttributeValue attributeOf(const Value& value);
    /// A string comes without quotes. Long lists and strings are abbreviated.
    std::string textOf(const Value& value);

private:
    void append(const Value& value, std::string& text, int depth);
    void appendItems(const Value& sequence, std::string& text, int depth);

    NumpyValues& m_numpy;
    Numbers& m_numbers;
    size_t m_longestList;
    Job& m_job;
    /// Each container is judged once, however often it is shared.
    std::unordered_map<const Value*, bool> m_verdicts;
};

} // namespace tg::pickle
