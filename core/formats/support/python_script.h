#pragma once

#include "core/array/slice.h"

#include <set>

namespace tg {

/// A Python string that holds exactly `text`. Bytes that are not UTF-8 are escaped as os.fsdecode would.
std::string pythonString(std::string_view text);

/// Lines of Python, with the imports that they need.
class PythonScript {
public:
    /// "h5py", or a whole statement that begins with "from".
    void import(const std::string& module);
    void add(const std::string& line) { m_body += line + "\n"; }
    std::string text() const;

private:
    std::set<std::string> m_imports;
    std::string m_body;
};

/// What part of NumPy's indexing a library takes before it reads. None takes a negative step.
struct LazyIndexing {
    size_t axes = SIZE_MAX; ///< How many, from the first.
    bool takesSteps = true;
    bool takesIntegers = true;
};

/// A slice in two steps, each in brackets, or empty if it takes everything.
struct SplitIndex {
    std::string lazy;
    std::string rest; ///< For NumPy, afterwards.
};

SplitIndex splitIndex(const Slice& slice, const Shape& shape, LazyIndexing library);

} // namespace tg
