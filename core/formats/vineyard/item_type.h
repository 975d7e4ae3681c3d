#pragma once

#include "core/formats/numpy/npy.h"
#include "core/text/json.h"

namespace tg::vineyard {

/// An object's typename, without the junk that GCC leaves in those of the C++ client.
std::string typeNameOf(const Json& object);

/// The type of a tensor's items, as any client spells it. Arrow's strings have the size 0.
/// Throws Damaged if the metadata names two different types.
std::variant<NumpyItemType, Unreadable> itemTypeOf(const Json& tensor);

} // namespace tg::vineyard
