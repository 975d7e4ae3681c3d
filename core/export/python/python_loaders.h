#pragma once

#include "core/formats/support/python_script.h"
#include "core/export/python/python_snippet.h"

namespace tg {

/// A script that loads the slice with the format's usual library. Nothing if that cannot.
std::optional<PythonScript> loadWithLibrary(const SnippetRequest& request, Job& job);

} // namespace tg
