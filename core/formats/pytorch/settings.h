#pragma once

#include "core/formats/pytorch/numpy_values.h"

namespace tg::pytorch {

/// Values that hold no array and read well on one line, such as 3, (0.9, 0.999) or device('cpu').
class Settings {
public:
    Settings(NumpyValues& numpy, Job& job) : m_numpy(numpy), m_job(job) {}

    bool isSetting(const Value& value, int depth = 0);
    /// A string comes without quotes. Long lists and strings are abbreviated.
    std::string textOf(const Value& value);

private:
    void append(const Value& value, std::string& text, int depth);
    void appendItems(const Value& sequence, std::string& text, int depth);

    NumpyValues& m_numpy;
    Job& m_job;
    /// Each container is judged once, however often it is shared.
    std::unordered_map<const Value*, bool> m_verdicts;
};

} // namespace tg::pytorch
