#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

/// If `listing` is of one part of a split model, accounts for the others. The first part, opened by
/// itself, gains their tensors. In a folder each is listed as a file, and a missing one is reported.
void addOtherGgufParts(Listing& listing, const Input& input, Job& job);

} // namespace tg
