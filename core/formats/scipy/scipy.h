#pragma once

#include "core/formats/format.h"

namespace tg {

/// An .npz from scipy.sparse.save_npz: its members, and the sparse array that they make up.
extern const Format scipyFormat;

/// The PythonRecipe for that sparse array.
bool loadWithScipy(PythonLoader& loader);

} // namespace tg
