#pragma once

#include "core/array/array.h"

// The CF conventions, as xarray.open_dataset applies them to NetCDF and to Zarr with named dimensions.
namespace tg::cf {

/// A variable as its file stores it.
struct Variable {
    /// It has all its attributes, and an Axis with the dimension's name for each of its axes. Its name in
    /// its group is what follows the last slash.
    Array array;
    /// Each of its strings is one byte, as NetCDF's `char` is.
    bool isCharacters = false;
};

/// Adds the lines of Python that reach the group's file, and gives the arguments with which
/// xarray.open_dataset opens the group. Empty if it cannot.
using XarrayArguments = std::function<std::string(PythonLoader&)>;

struct Group {
    std::vector<Variable> variables;
    /// The variables that give coordinates in the groups around it, decoded, by their dimensions' names.
    std::map<std::string, ArrayPtr> outerCoordinates;
    XarrayArguments xarrayArguments;
};

/// As xarray plots them, except that depth and pressure grow downwards.
Axis::Rising risingOf(const Array& coordinates);

/// Whether it is the variable that is named after its only dimension.
bool givesCoordinates(const Array& array);

/// The variables in the same order, decoded and with coordinates on their axes. One whose values differ from
/// the stored ones has those as `raw`. It reads only the first and last value of each variable of times.
std::vector<Array> decoded(Group group, Job& job);

} // namespace tg::cf
