#pragma once

#include "core/formats/format.h"

namespace tg {

struct GgmlType;

extern const Format ggufFormat;

/// For a tensor of this type, whose key is its name in the file. Empty if the gguf library cannot read it.
PythonRecipe ggufRecipe(const GgmlType& type);

} // namespace tg
