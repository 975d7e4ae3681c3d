#pragma once

#include "core/formats/vineyard/client/cluster.h"

namespace tg::vineyard {

/// Describes any object of the store. One that is no tensor, or is damaged, is Unreadable.
ArrayPtr describeObject(const std::string& name, const Json& object, const ClusterPtr& cluster,
                        const Job& job);

/// For a tensor that lies on one instance, whose key is its name or, if `isKeyAnId`, its id.
PythonRecipe clientRecipe(bool isKeyAnId);

/// The header's field that counts the missing strings of a tensor that has some.
inline constexpr std::string_view missingStringsField = "missing strings, shown as empty";

} // namespace tg::vineyard
