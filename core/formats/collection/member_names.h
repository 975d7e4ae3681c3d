#pragma once

#include "core/source/listed_source.h"

namespace tg {

bool isNpyName(const std::string& key);
/// What the only array of that file is called.
std::string loneArrayName(const std::string& key);

/// Names what a file lists as the folder around it knows it.
Listing seenFromOutside(Listing file, const std::string& key);

} // namespace tg
