#pragma once

#include "core/formats/support/python_file.h"

namespace tg {

/// Beyond this many values, a script does not make a sparse array dense.
inline constexpr int64_t mostDenseValues = 256 * MiB;

/// What a PythonRecipe works on: the slice that is wanted, and the script that is to leave it in `array`.
struct PythonLoader {
    const Location& location; ///< Of the source.
    const Array& array;
    /// Another shape for its values, to which `slice` then refers.
    const std::optional<Shape>& shape;
    const Slice& slice;
    /// NumPy will reduce the slice afterwards.
    bool isReduced;
    Job& job;
    PythonScript script;

    /// Finds the array's file, which may take reads.
    PythonFile file() const { return {location, array.origin.files, job}; }
    /// The key of the array's origin, as a Python string.
    std::string quotedKey() const { return pythonString(array.origin.key); }
    bool numpyHasType() const;
    bool isSliceEmpty() const { return elementCount(shapeOf(slice.box)) == 0; }

    /// The slice, divided between a library and NumPy.
    SplitIndex index(LazyIndexing library) const;
    /// Adds the last line, which slices the expression `stored`, and gives true. `toNumpy` follows the
    /// library's own indexing, for which `everything` stands if there is none.
    bool finish(const std::string& stored, LazyIndexing library = {0}, std::string_view toNumpy = {},
                std::string_view everything = {});
};

/// NumPy's indexing for a field of records: `["inner"]["x"]` for "/inner/x", and nothing for "".
std::string fieldIndices(const std::string& path);

} // namespace tg
