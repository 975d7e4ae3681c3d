#pragma once

#include "core/formats/format.h"

namespace tg {

/// Any folder or zip, as the arrays of the files in it. NumPy's .npz is the case of a zip of .npy
/// files, so a file's lone array takes the file's name, less ".npy".
extern const Format collectionFormat;

} // namespace tg
