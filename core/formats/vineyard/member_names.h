#pragma once

#include "core/formats/vineyard/catalogue.h"

namespace tg::vineyard {

/// The group of the objects to which no name leads.
inline constexpr std::string_view unnamedGroup = "(unnamed)";

/// Names for the objects that have none, less the parts of tensors. A member goes by its parent, as in
/// "frame/price", and any other object by its id, in `unnamedGroup`.
std::map<std::string, ObjectId> namesForTheRest(const Catalogue& catalogue);

} // namespace tg::vineyard
