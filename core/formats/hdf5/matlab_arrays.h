#pragma once

#include "core/formats/hdf5/files.h"

// The numbers and text of MAT 7.3. Each `stored` is a dataset as h5py gives it.
namespace tg::hdf5 {

/// What MATLAB's attributes say of an object.
struct MatlabMarks {
    explicit MatlabMarks(const Attributes& attributes);

    std::string className; ///< Empty if it has none.
    bool isEmpty = false;  ///< The dataset holds a shape, and no values.
    bool isObject = false;
    std::optional<int64_t> sparseRows;
};

/// Reversed, and with at least two axes.
Shape matlabShapeOf(Shape stored);
/// The same values in that shape. None is read or moved until it is asked for.
Array inMatlabOrder(Array stored);

/// The shape that a dataset marked as empty holds.
Shape shapeOfEmpty(const Array& stored, Job& job);
/// It has no values, so `shape` must have a zero.
Array emptyMatrix(DType dtype, const Shape& shape);

/// Of a numeric or logical class, whose dtype is `real`.
Array matlabNumbers(const Array& stored, DType real);
/// The units of a char array, in MATLAB's shape.
Array matlabCharacters(const Array& stored);
Array matlabSparse(const FilesPtr& files, const wire::Object& group, const MatlabMarks& marks, Job& job);

/// Loads real numbers with h5py.
PythonRecipe transposingRecipe();

} // namespace tg::hdf5
